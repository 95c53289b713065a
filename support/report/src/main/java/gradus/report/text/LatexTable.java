package gradus.report.text;

import static java.util.stream.Collectors.joining;

import java.util.ArrayList;
import java.util.List;
import java.util.StringJoiner;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Gatherers;
import java.util.stream.Stream;

/** A table as LaTeX that needs no package, and fits an A4 or letter article at 10, 11 or 12 points. */
final class LatexTable {
    /** The article class's text, in ems of its footnote size. The narrowest is 360 pt of 9.25 pt, at 11 points. */
    private static final double TEXT_WIDTH = 38.5;

    /** A float cannot break across pages, so a longer table goes on in another float. */
    private static final int LINES_A_PAGE = 42;

    private static final int ROWS_A_BLOCK = 30;
    private static final Pattern SPECIAL = Pattern.compile("[\\\\{}$&#_%~^<>|`\"\\[*]|-(?=-)");

    /** What stays together on a page. */
    private record Block(String latex, double lines) {}

    private LatexTable() {}

    static String of(Table table) {
        List<Block> blocks = new ArrayList<>();
        for (TablePart part : TablePart.split(table, TEXT_WIDTH)) {
            part.rows().stream()
                    .gather(Gatherers.windowFixed(ROWS_A_BLOCK))
                    .forEach(rows -> blocks.add(tabular(part, rows)));
        }
        table.notes().forEach(note -> blocks.add(new Block("\\par " + text(note) + "\n", lines(note, TEXT_WIDTH))));
        StringBuilder latex = new StringBuilder(begin(table.title()));
        double used = 0;
        for (Block block : blocks) {
            if (used > 0 && used + block.lines > LINES_A_PAGE) {
                latex.append("\\end{table}\n").append(begin(table.title() + " (continued)"));
                used = 0;
            }
            latex.append(block.latex);
            used += block.lines;
        }
        return latex + "\\end{table}\n";
    }

    private static String begin(String caption) {
        return "\\begin{table}[htbp]\n\\centering\\footnotesize\\setlength{\\tabcolsep}{" + TablePart.PADDING / 2
                + "em}\n\\caption{" + text(caption) + "}\\smallskip\n";
    }

    private static Block tabular(TablePart part, List<List<String>> rows) {
        StringBuilder format = new StringBuilder();
        StringJoiner headings = new StringJoiner(" & ", "", " \\\\\n");
        for (int column = 0; column < part.headings().size(); column++) {
            String side = part.numeric().get(column) ? "r" : "l";
            format.append(part.width(column) < TablePart.WIDEST_COLUMN ? side : "p{" + TablePart.WIDEST_COLUMN + "em}");
            headings.add(heading(part.headings().get(column), side, part.width(column)));
        }
        String body = rows.stream()
                .map(row -> row.stream().map(LatexTable::cell).collect(joining(" & ", "", " \\\\\n")))
                .collect(joining());
        double lines = rows.stream()
                .mapToDouble(row -> row.stream()
                        .mapToDouble(cell -> lines(cell, TablePart.WIDEST_COLUMN))
                        .max()
                        .orElse(1))
                .sum();
        return new Block(
                "\\begin{tabular}{" + format + "}\n\\hline\n" + headings + "\\hline\n" + body
                        + "\\hline\n\\end{tabular}\\par\\medskip\n",
                lines + 5);
    }

    /** Stacked in as many lines as keep it within its column. */
    private static String heading(String heading, String side, double width) {
        List<String> lines = new ArrayList<>();
        for (String word : heading.split(" ", -1)) {
            boolean fits = !lines.isEmpty() && TablePart.width(lines.getLast() + " " + word) <= width;
            lines.add(fits ? lines.removeLast() + " " + word : word);
        }
        return lines.size() == 1
                ? text(heading)
                : lines.stream()
                        .map(line -> text(line) + "\\strut")
                        .collect(joining("\\\\", "\\shortstack[" + side + "]{", "}"));
    }

    private static double lines(String text, double width) {
        return Math.max(1, Math.ceil(TablePart.width(text) / width));
    }

    private static String cell(String cell) {
        if (Table.isMarked(cell)) {
            return "$\\sim$" + cell.substring(1);
        }
        return TablePart.width(cell) < TablePart.WIDEST_COLUMN
                ? text(cell)
                : "\\parbox[t]{\\hsize}{\\raggedright " + text(cell) + "\\strut}";
    }

    /** A very long word, such as a folder's name, may break after every 12 letters. */
    private static String text(String text) {
        return Stream.of(text.split(" ", -1))
                .map(word -> word.length() <= 24
                        ? escaped(word)
                        : Stream.of(word.split("(?<=\\G.{12})"))
                                .map(LatexTable::escaped)
                                .collect(joining("\\allowbreak{}")))
                .collect(joining(" "));
    }

    private static String escaped(String text) {
        return SPECIAL.matcher(text)
                .replaceAll(match -> Matcher.quoteReplacement(
                        switch (match.group()) {
                            case "\\" -> "\\textbackslash{}";
                            case "~" -> "\\textasciitilde{}";
                            case "^" -> "\\textasciicircum{}";
                            case "<" -> "\\textless{}";
                            case ">" -> "\\textgreater{}";
                            case "|" -> "\\textbar{}";
                            case "`" -> "\\textasciigrave{}";
                            case "\"" -> "\\texttt{\\char34}";
                            // The first two would be read as options of the line break before them, and two hyphens as
                            // a dash.
                            case "[", "*", "-" -> "{" + match.group() + "}";
                            default -> "\\" + match.group();
                        }));
    }
}
