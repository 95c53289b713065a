package gradus.report;

import com.fasterxml.jackson.annotation.JsonProperty;
import de.siegmar.fastcsv.writer.CsvWriter;
import java.io.IOException;
import java.io.StringWriter;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** A table of plain text, and that table in each format that the page offers. Units are in the headings. */
public record DataTable(String title, List<String> headings, List<List<String>> rows, List<String> notes) {
    private static final Pattern NUMBER = Pattern.compile("-?\\d+(\\.\\d+)?(e[+-]\\d+)?");
    private static final Pattern LATEX_SPECIAL = Pattern.compile("[\\\\{}$&#_%~^<>|`\"\\[*]|-(?=-)");

    /** Pads short rows, and leaves out the columns that no row fills. */
    static DataTable of(String title, List<String> headings, List<List<String>> rows, List<String> notes) {
        List<Integer> filled = IntStream.range(0, headings.size())
                .filter(column ->
                        rows.stream().anyMatch(row -> !cell(row, column).isEmpty()))
                .boxed()
                .toList();
        Function<List<String>, List<String>> kept =
                row -> filled.stream().map(column -> cell(row, column)).toList();
        return new DataTable(
                title, kept.apply(headings), rows.stream().map(kept).toList(), notes);
    }

    /** An apostrophe keeps a spreadsheet from running text as a formula. */
    public static String inert(String text) {
        return text.matches("(?s)\\s*[=+\\-@].*") && !NUMBER.matcher(text).matches() ? "'" + text : text;
    }

    /** By column: whether it holds only numbers, and so is set flush right. */
    @JsonProperty
    List<Boolean> numeric() {
        return IntStream.range(0, headings.size())
                .mapToObj(column -> rows.stream()
                        .map(row -> row.get(column))
                        .allMatch(cell -> cell.isEmpty() || NUMBER.matcher(cell).matches()))
                .toList();
    }

    @JsonProperty
    String csv() {
        StringWriter text = new StringWriter();
        try (CsvWriter csv = CsvWriter.builder().build(text)) {
            Stream.concat(Stream.of(headings), rows.stream())
                    .forEach(row ->
                            csv.writeRecord(row.stream().map(DataTable::inert).toList()));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return text.toString();
    }

    @JsonProperty
    String markdown() {
        Function<List<String>, String> line =
                row -> row.stream().map(DataTable::inMarkdown).collect(Collectors.joining(" | ", "| ", " |\n"));
        return "**" + inMarkdown(title.strip()) + "**\n\n"
                + line.apply(headings)
                + numeric().stream().map(right -> right ? "---:" : "---").collect(Collectors.joining("|", "|", "|\n"))
                + rows.stream().map(line).collect(Collectors.joining())
                + notes.stream().map(note -> "\n" + inMarkdown(note) + "\n").collect(Collectors.joining());
    }

    /** Needs no package. */
    @JsonProperty
    String latex() {
        Function<List<String>, String> line =
                row -> row.stream().map(DataTable::inLatex).collect(Collectors.joining(" & ", "", " \\\\\n"));
        return "\\begin{table}\n\\centering\\footnotesize\n\\caption{" + inLatex(title) + "}\n\\begin{tabular}{"
                + numeric().stream().map(right -> right ? "r" : "l").collect(Collectors.joining())
                + "}\n\\hline\n" + line.apply(headings) + "\\hline\n"
                + rows.stream().map(line).collect(Collectors.joining())
                + "\\hline\n\\end{tabular}\n"
                + notes.stream().map(note -> "\\par " + inLatex(note) + "\n").collect(Collectors.joining())
                + "\\end{table}\n";
    }

    private static String inMarkdown(String text) {
        return text.replaceAll("[\\\\`*_\\[\\]<>|&~$#]", "\\\\$0");
    }

    private static String inLatex(String text) {
        return LATEX_SPECIAL
                .matcher(text)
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

    private static String cell(List<String> row, int column) {
        return column < row.size() ? row.get(column) : "";
    }
}
