package gradus.report.text;

import com.fasterxml.jackson.annotation.JsonProperty;
import de.siegmar.fastcsv.writer.CsvWriter;
import gradus.core.Spreadsheet;
import java.io.StringWriter;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** A table of plain text, and that table in each format: for the terminal, and for the page's buttons. */
public record Table(String title, List<String> headings, List<List<String>> rows, List<String> notes) {
    private static final Pattern NUMBER = Pattern.compile("~?-?\\d+(\\.\\d+)?([eE][+-]?\\d+)?");
    /** The text of an A4 page that a browser prints, in ems of the table's font. */
    private static final int PRINTED_WIDTH = 58;

    /** Pads short rows, and leaves out the columns that no row fills. */
    public static Table of(String title, List<String> headings, List<List<String>> rows, List<String> notes) {
        List<Integer> filled = IntStream.range(0, headings.size())
                .filter(column ->
                        rows.stream().anyMatch(row -> !cell(row, column).isEmpty()))
                .boxed()
                .toList();
        Function<List<String>, List<String>> kept =
                row -> filled.stream().map(column -> cell(row, column)).toList();
        return new Table(title, kept.apply(headings), rows.stream().map(kept).toList(), notes);
    }

    /** Collects a table cell by cell, so that each heading stands beside what fills it. The longest row's headings count. */
    public static final class Builder {
        private final List<List<String>> rows = new ArrayList<>();
        private List<String> headings = List.of();
        private List<String> ofThisRow = new ArrayList<>();

        /** Begins a row with this cell. */
        public Builder row(String heading, String text) {
            rows.add(new ArrayList<>());
            ofThisRow = new ArrayList<>();
            return cell(heading, text);
        }

        public Builder cell(String heading, String text) {
            rows.getLast().add(text);
            ofThisRow.add(heading);
            headings = ofThisRow.size() > headings.size() ? ofThisRow : headings;
            return this;
        }

        public Table titled(String title, List<String> notes) {
            return of(title, headings, rows, notes);
        }
    }

    /** The headings and the rows as lines of a terminal, with names to the left and figures to the right. */
    public List<String> lines(int width) {
        List<List<String>> all =
                Stream.concat(Stream.of(headings), rows.stream()).toList();
        int[] widths = IntStream.range(0, headings.size())
                .map(column -> all.stream()
                        .mapToInt(row -> row.get(column).length())
                        .max()
                        .orElseThrow())
                .toArray();
        String gap = IntStream.of(widths).sum() + 2 * (widths.length - 1) <= width ? "  " : " ";
        String format = IntStream.range(0, widths.length)
                .mapToObj(column -> (column == 0 ? "%-" : "%") + widths[column] + "s")
                .collect(Collectors.joining(gap));
        return all.stream().map(row -> String.format(format, row.toArray())).toList();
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

    /**
     * Numbers and truth values stay as they are, and other cells stay text. A number with a ~ would be no number, so a
     * last column names the figures that had one.
     */
    @JsonProperty
    public String csv() {
        boolean marks = rows.stream().flatMap(List::stream).anyMatch(Table::isMarked);
        StringWriter text = new StringWriter();
        CsvWriter csv = CsvWriter.builder().bufferSize(0).build(text);
        csv.writeRecord(inCsv(headings, marks ? Stream.of("extrapolated figures") : Stream.empty()));
        for (List<String> row : rows) {
            Stream<String> marked = IntStream.range(0, row.size())
                    .filter(i -> isMarked(row.get(i)))
                    .mapToObj(headings::get);
            csv.writeRecord(inCsv(row, marks ? Stream.of(marked.collect(Collectors.joining(", "))) : Stream.empty()));
        }
        return text.toString();
    }

    @JsonProperty
    String markdown() {
        Function<List<String>, String> line =
                row -> row.stream().map(Table::inMarkdown).collect(Collectors.joining(" | ", "| ", " |\n"));
        return "**" + inMarkdown(title.strip()) + "**\n\n"
                + line.apply(headings)
                + numeric().stream().map(right -> right ? "---:" : "---").collect(Collectors.joining("|", "|", "|\n"))
                + rows.stream().map(line).collect(Collectors.joining())
                + notes.stream().map(note -> "\n" + inMarkdown(note) + "\n").collect(Collectors.joining());
    }

    @JsonProperty
    String latex() {
        return LatexTable.of(this);
    }

    /** What the page prints in this table's place. */
    @JsonProperty
    List<TablePart> printed() {
        return TablePart.split(this, PRINTED_WIDTH);
    }

    static boolean isMarked(String cell) {
        return cell.startsWith("~") && NUMBER.matcher(cell).matches();
    }

    private static List<String> inCsv(List<String> cells, Stream<String> more) {
        return Stream.concat(cells.stream(), more)
                .map(cell -> NUMBER.matcher(cell).matches() || cell.matches("true|false")
                        ? cell.replace("~", "")
                        : Spreadsheet.text(cell))
                .toList();
    }

    private static String inMarkdown(String text) {
        return text.replaceAll("[\\\\`*_\\[\\]<>|&~$#]", "\\\\$0");
    }

    private static String cell(List<String> row, int column) {
        return column < row.size() ? row.get(column) : "";
    }
}
