package gradus.grading.assignment;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/** Shows where in a matrix the wrong cells lie, within 80 columns. */
public final class CellMap {
    private static final int MOST_LINES = 9;
    private static final int WIDTH = 48;

    private CellMap() {}

    /** The title is such as "Your C", and the wrong cells are row-major indices. Empty if there is none. */
    public static List<String> of(String title, int rows, int cols, int[] wrong) {
        if (wrong.length == 0) {
            return List.of();
        }
        int down = Math.ceilDiv(rows, MOST_LINES);
        int across = Math.ceilDiv(cols, WIDTH);
        char[][] marks = new char[Math.ceilDiv(rows, down)][Math.ceilDiv(cols, across)];
        Arrays.stream(marks).forEach(row -> Arrays.fill(row, '.'));
        for (int index : wrong) {
            marks[index / cols / down][index % cols / across] = 'X';
        }
        List<String> lines = new ArrayList<>();
        lines.add(title + ", with X where it is wrong"
                + (down * across == 1 ? ":" : ". Each mark is " + down + "x" + across + " cells:"));
        Arrays.stream(marks).forEach(row -> lines.add("  " + new String(row)));
        return lines;
    }
}
