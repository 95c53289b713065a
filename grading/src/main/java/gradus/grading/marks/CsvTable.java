package gradus.grading.marks;

import static java.nio.charset.StandardCharsets.UTF_8;

import de.siegmar.fastcsv.reader.CsvParseException;
import de.siegmar.fastcsv.reader.CsvReader;
import de.siegmar.fastcsv.reader.CsvRecord;
import de.siegmar.fastcsv.writer.CsvWriter;
import de.siegmar.fastcsv.writer.LineDelimiter;
import gradus.core.BadInputException;
import gradus.platform.FileErrors;
import java.io.StringWriter;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.OptionalDouble;
import java.util.OptionalInt;
import java.util.function.Predicate;
import java.util.stream.IntStream;

/**
 * A small CSV file with a heading for each column, as a course site exports it or a spreadsheet saves it. Its cells can
 * be changed, and it is written back in the dialect that it came in.
 */
public final class CsvTable {
    private static final int MOST_BYTES = 50_000_000;

    /** Without this mark at the start of a file, Excel misreads every letter beyond ASCII. */
    private static final String BYTE_ORDER_MARK = "\uFEFF";

    /** The cells of a row, and the line of its file on which it begins. */
    public record Row(long line, List<String> cells) {
        /** Without its outer spaces, and empty beyond the row's end. */
        public String cell(int column) {
            return column < cells.size() ? cells.get(column).strip() : "";
        }

        public void set(int column, String value) {
            while (cells.size() <= column) {
                cells.add("");
            }
            cells.set(column, value);
        }
    }

    private final String name;
    private final char separator;
    private final LineDelimiter lineEnd;
    private final boolean marked;
    private final List<Row> all = new ArrayList<>();

    /** A new table for a spreadsheet. */
    CsvTable(List<String> headings) {
        this("", ',', LineDelimiter.CRLF, true);
        add(headings);
    }

    private CsvTable(String name, char separator, LineDelimiter lineEnd, boolean marked) {
        this.name = name;
        this.separator = separator;
        this.lineEnd = lineEnd;
        this.marked = marked;
    }

    /** Reads with the first of comma, semicolon and tab under which some heading passes the test. */
    public static CsvTable read(Path file, Predicate<String> expectedHeading) {
        String text = new String(
                FileErrors.readAtMost(file, MOST_BYTES, "is over 50 MB, so it is no list of students."), UTF_8);
        if (text.contains("\uFFFD") || text.contains("\0")) {
            throw new BadInputException(file + " is not CSV in UTF-8. Download it as comma-separated values, or save"
                    + " it from your spreadsheet as \"CSV UTF-8\".");
        }
        try {
            List<CsvTable> readings = ",;\t"
                    .chars()
                    .mapToObj(each -> parse(file, text, (char) each))
                    .toList();
            return readings.stream()
                    .filter(table -> table.column(expectedHeading).isPresent())
                    .findFirst()
                    .orElse(readings.getFirst());
        } catch (CsvParseException e) {
            throw new BadInputException(file + " has a quote that is never closed. Correct it, or export it again.", e);
        }
    }

    private static CsvTable parse(Path file, String text, char separator) {
        boolean marked = text.startsWith(BYTE_ORDER_MARK);
        var table = new CsvTable(
                file.toString(), separator, text.contains("\r\n") ? LineDelimiter.CRLF : LineDelimiter.LF, marked);
        for (CsvRecord record : CsvReader.builder()
                .fieldSeparator(separator)
                .allowExtraFields(true)
                .allowMissingFields(true)
                .allowExtraCharsAfterClosingQuote(true)
                .ofCsvRecord(text.substring(marked ? 1 : 0))) {
            table.all.add(new Row(record.getStartingLineNumber(), new ArrayList<>(record.getFields())));
        }
        if (table.all.isEmpty()) {
            throw new BadInputException(file + " is empty.");
        }
        return table;
    }

    public List<String> headings() {
        return all.getFirst().cells().stream().map(String::strip).toList();
    }

    /** The rows below the headings, but for those that are empty. */
    public List<Row> rows() {
        return all.stream()
                .skip(1)
                .filter(row -> !row.cells().stream().allMatch(String::isBlank))
                .toList();
    }

    public OptionalInt column(Predicate<String> heading) {
        List<String> headings = headings();
        return IntStream.range(0, headings.size())
                .filter(column -> heading.test(headings.get(column)))
                .findFirst();
    }

    /** The cell under a heading, in any case. Empty if there is no such column. */
    public String cell(Row row, String heading) {
        return row.cell(column(heading::equalsIgnoreCase).orElse(Integer.MAX_VALUE));
    }

    /** A plain number with either decimal mark. */
    public static OptionalDouble number(String cell) {
        return cell.matches("[-+]?(\\d{1,9}([.,]\\d*)?|[.,]\\d+)")
                ? OptionalDouble.of(Double.parseDouble(cell.replace(',', '.')))
                : OptionalDouble.empty();
    }

    Row add(List<String> cells) {
        all.add(new Row(all.size() + 1, new ArrayList<>(cells)));
        return all.getLast();
    }

    /** The index of a column, which is added at the right if it is new. */
    int addColumn(String heading) {
        int column = column(heading::equalsIgnoreCase).orElse(-1);
        if (column < 0) {
            column = all.stream().mapToInt(row -> row.cells().size()).max().orElseThrow();
            for (Row row : all) {
                row.set(column, "");
            }
            all.getFirst().set(column, heading);
        }
        return column;
    }

    public BadInputException refuse(Row row, String problem) {
        return new BadInputException(name + ", line " + row.line() + ": " + problem);
    }

    public String text() {
        var text = new StringWriter().append(marked ? BYTE_ORDER_MARK : "");
        CsvWriter csv = CsvWriter.builder()
                .bufferSize(0)
                .fieldSeparator(separator)
                .lineDelimiter(lineEnd)
                .commentCharacter('\0') // Or it would quote Brightspace's ids, which begin with #.
                .build(text);
        all.forEach(row -> csv.writeRecord(row.cells()));
        return text.toString();
    }
}
