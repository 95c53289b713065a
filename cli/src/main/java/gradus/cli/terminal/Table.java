package gradus.cli.terminal;

import gradus.cli.terminal.Terminal.Style;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Figures as text, for the terminal. The first column is a name; a row may stop early. */
public record Table(String title, List<String> headings, List<List<String>> rows, List<String> notes) {

    public void print(Terminal terminal) {
        int[] widths = IntStream.range(0, headings.size()).map(this::width).toArray();
        terminal.line("\n" + terminal.styled(Style.BOLD, title));
        terminal.line(terminal.styled(Style.FAINT, aligned(headings, widths, gap(widths))));
        rows.forEach(row -> terminal.line(aligned(row, widths, gap(widths))));
        notes.forEach(note -> terminal.labelled("-", 2, note));
    }

    private int width(int column) {
        return Stream.concat(Stream.of(headings), rows.stream())
                .filter(row -> column < row.size())
                .mapToInt(row -> row.get(column).length())
                .max()
                .orElseThrow();
    }

    private static int gap(int[] widths) {
        return IntStream.of(widths).sum() + 2 * (widths.length - 1) <= Terminal.WIDTH ? 2 : 1;
    }

    private static String aligned(List<String> cells, int[] widths, int gap) {
        StringBuilder line = new StringBuilder(cells.getFirst());
        line.repeat(' ', widths[0] - line.length());
        for (int column = 1; column < cells.size(); column++) {
            line.repeat(' ', gap + widths[column] - cells.get(column).length()).append(cells.get(column));
        }
        return line.toString();
    }
}
