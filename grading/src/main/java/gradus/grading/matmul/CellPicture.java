package gradus.grading.matmul;

import gradus.core.matmul.Matrix;
import gradus.grading.assignment.CellMap;
import java.util.ArrayList;
import java.util.List;
import java.util.function.IntFunction;
import java.util.stream.IntStream;

/** Draws a failed case within 80 columns: its numbers if they fit, and otherwise a map of the wrong cells. */
final class CellPicture {
    private static final int WIDTH = 72;
    private static final int MOST_LINES = 9;

    private CellPicture() {}

    static List<String> of(Attempt attempt) {
        Matrix a = attempt.a, b = attempt.b, c = attempt.c;
        if (attempt.fault == Attempt.Fault.MINIMA) {
            List<Integer> right = attempt.rightIndices();
            return grid("C, with < at its minima:", c, at -> cell(c.values()[at], right.contains(at) ? '<' : ' '));
        }
        if (attempt.fault != Attempt.Fault.PRODUCT) {
            return List.of();
        }
        WrongCells wrong = new WrongCells(attempt);
        List<String> own = grid(
                "Your C, with * at each wrong cell:", c, at -> cell(c.values()[at], wrong.isWrong(at) ? '*' : ' '));
        if (own.isEmpty()) {
            return CellMap.of("Your C", c.rows(), c.cols(), wrong.indices);
        }
        List<String> lines = new ArrayList<>(grid("A:", a, at -> cell(a.values()[at], ' ')));
        lines.addAll(grid("B:", b, at -> cell(b.values()[at], ' ')));
        lines.addAll(grid("The right C:", c, at -> cell((float) wrong.expected(at), ' ')));
        lines.addAll(own);
        return lines;
    }

    /** Empty if it does not fit. */
    private static List<String> grid(String title, Matrix matrix, IntFunction<String> cell) {
        int rows = matrix.rows(), cols = matrix.cols();
        if (rows > MOST_LINES || cols > WIDTH) {
            return List.of();
        }
        List<String> texts = IntStream.range(0, rows * cols).mapToObj(cell).toList();
        int width = 1 + texts.stream().mapToInt(String::length).max().orElseThrow();
        if (width * cols > WIDTH) {
            return List.of();
        }
        List<String> lines = new ArrayList<>(List.of(title));
        for (int row = 0; row < rows; row++) {
            Object[] cells = texts.subList(row * cols, (row + 1) * cols).toArray();
            lines.add(
                    " " + String.format(("%" + width + "s").repeat(cols), cells).stripTrailing());
        }
        return lines;
    }

    private static String cell(float value, char mark) {
        return Float.toString(value).replaceFirst("(?<!^-0)\\.0$", "") + mark;
    }
}
