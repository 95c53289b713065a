package gradus.grading.matmul;

import gradus.core.matmul.Matrix;
import gradus.core.matmul.Shape;
import gradus.grading.assignment.CellMap;
import gradus.grading.matmul.Attempt.Part;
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
        Part part = attempt.fault().orElseThrow().part();
        Shape shape = attempt.input().shape();
        WrongCells cells = new WrongCells(attempt);
        float[] c = attempt.c().values();
        List<String> lines = new ArrayList<>();
        if (part == Part.MINIMA) {
            List<Integer> right = attempt.rightIndices();
            lines.addAll(grid(
                    "C, with < at its minima:",
                    shape.m(),
                    shape.n(),
                    at -> number(c[at]) + (right.contains(at) ? "<" : " ")));
        } else if (part == Part.PRODUCT) {
            List<String> own = grid(
                    "Your C, with * at each wrong cell:",
                    shape.m(),
                    shape.n(),
                    at -> number(c[at]) + (cells.isWrong(at) ? "*" : " "));
            if (own.isEmpty()) {
                return CellMap.of("Your C", shape.m(), shape.n(), cells.find());
            }
            lines.addAll(grid("A:", attempt.a()));
            lines.addAll(grid("B:", attempt.b()));
            lines.addAll(grid("The right C:", shape.m(), shape.n(), at -> number((float) cells.expected(at)) + " "));
            lines.addAll(own);
        }
        return lines;
    }

    private static List<String> grid(String title, Matrix matrix) {
        return grid(title, matrix.rows(), matrix.cols(), at -> number(matrix.values()[at]) + " ");
    }

    /** Empty if it does not fit. */
    private static List<String> grid(String title, int rows, int cols, IntFunction<String> cell) {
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
            StringBuilder line = new StringBuilder(" ");
            texts.subList(row * cols, (row + 1) * cols)
                    .forEach(text -> line.repeat(' ', width - text.length()).append(text));
            lines.add(line.toString().stripTrailing());
        }
        return lines;
    }

    private static String number(float value) {
        return Float.toString(value).replaceFirst("(?<!^-0)\\.0$", "");
    }
}
