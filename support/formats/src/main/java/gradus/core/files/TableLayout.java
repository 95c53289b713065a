package gradus.core.files;

import gradus.core.BadInputException;
import gradus.core.files.ReadOptions.Decimal;
import gradus.core.files.ReadOptions.Labels;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Where the values stand among a table's titles, header, margin and row names, judged from its first rows. Labels that
 * could as well be values are never guessed at: the user is asked. A line that holds values is never skipped as a title.
 */
final class TableLayout {
    /** What a spreadsheet shows when a formula fails or a column is too narrow. */
    static final String ERROR_VALUE = "#(?:N/A|NV|[A-Z/0]+[!?]|#+(?=[,;\\t]|$))";

    static final String INDEX_CURE = ", or give --index yes if this column names the rows";

    private static final Pattern INTEGER = Pattern.compile("-?\\d{1,18}");
    private static final Pattern YEAR = Pattern.compile("(19|20)\\d\\d");
    private static final Pattern BEGINS_AS_NUMBER = Pattern.compile("[-+−(\\[\\p{Sc}]*[.,]?\\d|" + ERROR_VALUE);
    private static final Pattern DRESSED_NUMBER =
            Pattern.compile("(?=.*\\d)(?=.*[%(\\[ij\\p{Sc}])[-+−()\\[.,\\d\\h%eEij\\p{Sc}]+");
    private static final Pattern INDEX_NAME = Pattern.compile("(?i)(.*[ _])?id|idx|index|row|no\\.?|#|unnamed: 0");

    private static final Pattern PUNCTUATION = Pattern.compile("^[\\[({]+|[\\])},;]+$");

    /** A file with more lines of text than this above a shorter table is a document, not a matrix. */
    private static final int MOST_TITLES = 10;

    final char separator;

    /** The empty columns on the left. */
    final int margin;

    /** Whether the column after the margin holds row names. */
    final boolean indexed;

    /** The titles and the header. */
    final List<TextRow> above;

    final @Nullable TextRow header;
    final @Nullable TextRow sizes;
    final long firstLine;

    TableLayout(Path file, FirstRows sample, ReadOptions options) throws IOException {
        separator = sample.separator();
        sizes = SizesLine.in(sample, options.header()).orElse(null);
        List<TextRow> rows =
                sample.rows().stream().filter(row -> !row.equals(sizes)).toList();
        List<TextRow> numeric = rows.stream().filter(TextRow::isNumeric).toList();
        if (numeric.isEmpty()) {
            throw noValues(file, rows);
        }
        // The first row does not count if it is indented, as a numeric header is over row names.
        int corners = numeric.getFirst().start() > numeric.getLast().start() ? 1 : 0;
        boolean named = 2 * numeric.stream().filter(TableLayout::hasName).count() > numeric.size() - corners;
        int width = numeric.stream().mapToInt(TextRow::end).max().orElseThrow();
        int top = firstRowOfValues(rows, named);
        int left = rows.subList(top, rows.size()).stream()
                .filter(TextRow::isNumeric)
                .mapToInt(TextRow::start)
                .min()
                .orElseThrow();

        requireNoValuesAbove(rows, top, width, named, options.header());
        TextRow names =
                sizes == null && top > 0 && spans(rows.get(top - 1), left, width, named) ? rows.get(top - 1) : null;
        if (sizes == null
                && names == null
                && isNumericHeader(rows.subList(top, rows.size()), left, named, options.header())) {
            names = rows.get(top++);
        }
        List<TextRow> body = rows.subList(top, rows.size()).stream()
                .filter(TextRow::isNumeric)
                .toList();
        if (body.isEmpty()) {
            throw rows.getFirst().refuse("no values follow the header. If there is no header, give --header no.");
        }
        header = names;
        above = List.copyOf(rows.subList(0, top));
        firstLine = rows.get(top).line();
        margin = names == null ? left : Math.min(left, names.start());
        if (separator == ',' && options.decimal() == Decimal.AUTO) {
            requireNoDecimalCommas(body);
        }
        indexed = options.index() == Labels.AUTO
                ? sizes == null && width > margin + 1 && isIndex(body, named)
                : options.index() == Labels.YES;
    }

    static boolean beginsAsNumber(String cell) {
        return BEGINS_AS_NUMBER.matcher(cell).lookingAt();
    }

    static BadInputException notANumber(TextRow row, int column, String otherCure) {
        boolean dressed = DRESSED_NUMBER.matcher(row.cell(column)).matches();
        String cure = dressed
                ? "Save real numbers without currency signs, percent signs or brackets"
                : "Correct or remove it";
        return row.refuse(column, "is not a number. " + cure + otherCure + ".");
    }

    /** Text before the values, or R's row name: the only quoted cell of its row, and an integer. */
    private static boolean hasName(TextRow row) {
        int first = row.start();
        return row.isText(first)
                || (row.end() > first + 1
                        && row.quoted().get(first)
                        && row.quoted().cardinality() == 1
                        && INTEGER.matcher(row.cell(first)).matches());
    }

    private static int firstRowOfValues(List<TextRow> rows, boolean named) {
        boolean wide = rows.stream().anyMatch(row -> row.size() > 2 && row.isNumeric());
        // A title such as "Table 1" looks like a name and a value.
        Predicate<TextRow> title = row -> row.isText(row.start()) && (!named || (wide && row.size() == 2));
        int top = 0;
        while (!rows.get(top).isNumeric() || title.test(rows.get(top))) {
            top++;
        }
        // Between a header and the first values, a name alone is a row of gaps. Under several header rows it is
        // the name of pandas' index.
        int previous = top - 1;
        while (named && previous >= 0 && isLoneCell(rows.get(previous))) {
            previous--;
        }
        boolean oneHeader = previous == 0 || (previous > 0 && isLoneCell(rows.get(previous - 1)));
        return oneHeader ? previous + 1 : top;
    }

    private static boolean isLoneCell(TextRow row) {
        return row.end() - row.start() == 1;
    }

    /** Tells a header from a title. R's write.table has no cell over the row names, so one may be lacking. */
    private static boolean spans(TextRow row, int left, int width, boolean named) {
        if (isLoneCell(row)) {
            return row.start() >= left && width - left <= (named || row.start() > left ? 2 : 1);
        }
        return row.end() >= width - 1;
    }

    /** Refuses to skip the lines above {@code top} unless they are a few titles and a header. */
    private static void requireNoValuesAbove(List<TextRow> rows, int top, int width, boolean named, Labels header) {
        int damaged = top;
        while (damaged > 0 && mayBeDamagedValues(rows.get(damaged - 1), width)) {
            damaged--;
        }
        for (int i = 0; i < top; i++) {
            TextRow row = rows.get(i);
            boolean underHeader =
                    i > 0 && !isLoneCell(rows.get(i - 1)) && rows.get(i - 1).size() == row.size();
            boolean mayBeHeader = i == top - 1 && !(underHeader && values(row) > 0);
            boolean mostlyValues = values(row) > 1 && 2 * values(row) >= row.end() - row.start();
            if ((i >= damaged || mostlyValues) && !isPandasHeader(row) && !(mayBeHeader && header == Labels.YES)) {
                throw notANumber(
                        row,
                        firstText(row, named),
                        mayBeHeader ? ", or give --header yes if this line is a header" : "");
            }
        }
        if (top > MOST_TITLES && top > rows.size() - top) {
            throw rows.get(top)
                    .refuse("the first numbers come after " + top + " lines of text, so this may be no table."
                            + " Delete those lines, or begin each with #.");
        }
    }

    /** Whether a line next to the values may be one of them, with a typing error in it. */
    private static boolean mayBeDamagedValues(TextRow row, int width) {
        return (!row.isText(row.start()) && Spelling.hasDigit(row.cell(row.start())))
                || (row.end() == width && row.cells().stream().anyMatch(TableLayout::beginsAsNumber));
    }

    /** The name of pandas' index, and then its numbers for the columns. */
    private static boolean isPandasHeader(TextRow row) {
        return !beginsAsNumber(row.cell(row.start())) && countsFrom(0, after(row, row.start()));
    }

    /** The cells that are numbers, in a program's brackets or not, or that are a spreadsheet's errors. */
    private static long values(TextRow row) {
        return row.cells().stream()
                .map(cell -> PUNCTUATION.matcher(cell).replaceAll(""))
                .filter(cell -> Spelling.of(cell).isNumber() || cell.matches(ERROR_VALUE))
                .count();
    }

    /** The cell to blame in a row of values: the first text that is not the row's name. */
    private static int firstText(TextRow row, boolean named) {
        return IntStream.range(row.start() + (named ? 1 : 0), row.end())
                .filter(row::isText)
                .findFirst()
                .orElse(row.start());
    }

    private static boolean isNumericHeader(List<TextRow> table, int left, boolean named, Labels answer) {
        if (answer != Labels.AUTO || table.size() == 1) {
            return answer == Labels.YES;
        }
        TextRow first = table.getFirst();
        List<TextRow> below = table.subList(1, table.size());
        boolean corner = first.cell(left).isEmpty();
        List<String> cells = after(first, corner || named ? left : left - 1);
        boolean pandas = countsFrom(0, cells) && areIntegers(column(below, left));
        boolean quotedByR = areIntegers(cells)
                && first.quoted().cardinality() == first.size()
                && below.getFirst().quoted().cardinality() <= (named ? 1 : 0)
                && below.getFirst().size() > (named ? 1 : 0);
        if (quotedByR || (corner && (named || pandas))) {
            return true;
        }
        boolean counting = cells.size() > 1
                && areIntegers(cells)
                && countsFrom(Long.parseLong(cells.getFirst()), cells)
                && (named || YEAR.matcher(cells.getFirst()).matches());
        if (corner || counting || countsFrom(0, cells)) {
            throw first.refuse(first.quote() + " may be a header or a row of values. Give --header yes to skip it,"
                    + " or --header no to keep it.");
        }
        return false;
    }

    private boolean isIndex(List<TextRow> body, boolean named) {
        TextRow first = body.getFirst();
        List<String> cells = column(body, margin);
        if (header != null && header.cell(margin).isEmpty()) {
            return true;
        }
        if (named) {
            requireNoDamagedColumn(body);
            return true;
        }
        boolean headerIsShort = !above.isEmpty() && above.getLast().size() == first.size() - 1;
        String name = header == null ? "" : header.cell(margin);
        if ((cells.size() > 1 && countsFrom(0, cells))
                || (countsFrom(1, cells) && (headerIsShort || name.equals("X")))
                || (areIntegers(cells) && INDEX_NAME.matcher(name).matches())) {
            throw first.refuse(
                    margin,
                    "begins a column that may number the rows or hold values. Give --index yes to skip it, or"
                            + " --index no to keep it.");
        }
        return false;
    }

    /** A first column of values, many of them mistyped, must not be skipped as row names. */
    private void requireNoDamagedColumn(List<TextRow> body) {
        Predicate<String> value = cell -> DRESSED_NUMBER.matcher(cell).matches()
                || cell.matches(ERROR_VALUE)
                || (Spelling.of(cell).isNumber() && Spelling.of(cell) != Spelling.PLAIN);
        if (column(body, margin).stream().anyMatch(value)) {
            TextRow row = body.stream().filter(TableLayout::hasName).findFirst().orElse(body.getFirst());
            throw notANumber(row, margin, INDEX_CURE);
        }
    }

    /** One column with decimal commas is also two columns of integers. A lone name or 1,05 gives cause for doubt. */
    private void requireNoDecimalCommas(List<TextRow> body) {
        Predicate<TextRow> decimal = row -> row.size() == 2
                && row.quoted().isEmpty()
                && areIntegers(row.cells())
                && !row.cell(1).startsWith("-");
        boolean loneName = !above.isEmpty() && above.getLast().size() == 1;
        if (body.stream().allMatch(decimal)
                && (loneName || body.stream().anyMatch(row -> row.cell(1).matches("0\\d+")))) {
            TextRow first = body.getFirst();
            throw first.refuse("'" + String.join(",", first.cells()) + "' may be one number or two. Give --decimal"
                    + " comma for one column, or --decimal point for two.");
        }
    }

    private static BadInputException noValues(Path file, List<TextRow> rows) {
        for (TextRow row : rows) {
            if (row.cells().stream().anyMatch(TableLayout::beginsAsNumber)) {
                return notANumber(row, firstText(row, !beginsAsNumber(row.cell(row.start()))), "");
            }
        }
        return new BadInputException(file + " does not begin with rows of numbers. Give a matrix as .npy, Matrix"
                + " Market, or text with commas, semicolons, tabs or spaces between its values.");
    }

    private static List<String> after(TextRow row, int column) {
        return row.cells().subList(Math.min(column + 1, row.end()), row.end());
    }

    private static List<String> column(List<TextRow> rows, int column) {
        return rows.stream().map(row -> row.cell(column)).toList();
    }

    private static boolean countsFrom(long first, List<String> cells) {
        return !cells.isEmpty()
                && IntStream.range(0, cells.size()).allMatch(i -> cells.get(i).equals(Long.toString(first + i)));
    }

    private static boolean areIntegers(List<String> cells) {
        return cells.stream().allMatch(INTEGER.asMatchPredicate());
    }
}
