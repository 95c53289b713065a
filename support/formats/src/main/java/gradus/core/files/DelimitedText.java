package gradus.core.files;

import gradus.core.BadInputException;
import gradus.core.Memory;
import gradus.core.Words;
import gradus.core.files.ReadOptions.Decimal;
import gradus.core.matmul.Matrix;
import gradus.formats.RoundingLoss;
import gradus.platform.FileErrors;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Reads CSV and its relatives in two passes, so as to hold only the result: one checks and counts, one converts. */
final class DelimitedText {
    /** NumPy's default, which is long, takes 26. So the file's length gives the fewest cells to expect. */
    private static final int MOST_BYTES_PER_CELL = 64;

    private static final long CELLS_PER_HEAP_CHECK = 1 << 22;

    private static final Pattern TOTAL = Pattern.compile("(?i)(grand )?totals?:?|sum");

    private record Place(TextRow row, int column) {}

    private final Path file;
    private final TableLayout layout;
    private final int left;
    private final Map<Spelling, Place> firstSpelled = new EnumMap<>(Spelling.class);
    private final BitSet filledColumns = new BitSet();
    private final List<String> skipped = new ArrayList<>();
    private @Nullable TextRow widest;
    private @Nullable TextRow shortest;
    private int right;
    private long rows;
    private long lastLine;
    private long missing;

    private DelimitedText(Path file, TableLayout layout) {
        this.file = file;
        this.layout = layout;
        this.left = layout.margin + (layout.indexed ? 1 : 0);
        int titles = layout.above.size() - (layout.header == null ? 0 : 1);
        skip(titles > 0, Words.count(titles, "title line"));
        if (layout.sizes != null) {
            skipped.add("the sizes on line " + layout.sizes.line());
        }
        if (layout.header != null) {
            skipped.add("the header on line " + layout.header.line());
        }
        skip(layout.indexed, "the row names in column " + (layout.margin + 1));
    }

    static Matrix read(Path file, ReadOptions options, Consumer<String> notes, RoundingLoss loss) throws IOException {
        requireRoom(file, Files.size(file) / MOST_BYTES_PER_CELL);
        var text = new DelimitedText(file, new TableLayout(file, FirstRows.of(file, options.decimal()), options));
        text.survey();
        boolean decimalComma = text.hasDecimalCommas(options.decimal());
        Matrix matrix = text.convert(decimalComma, loss);
        text.report(decimalComma, notes);
        return matrix;
    }

    private static void requireRoom(Path file, long cells) {
        if (cells > Matrix.MAX_CELLS) {
            throw new BadInputException(file + " is too long: a matrix holds at most " + Matrix.MAX_CELLS + " cells.");
        }
        Memory.requireHeap(file + ", at the least,", cells * Float.BYTES);
    }

    private void survey() throws IOException {
        long afterHeader = layout.header == null ? layout.firstLine : layout.header.line() + 1;
        TextRow empty = null;
        TextRow footer = null;
        try (var source = new TextRows(file, layout.separator, '#')) {
            for (TextRow row = source.next(); row != null; row = source.next()) {
                if (row.line() < afterHeader) {
                    continue;
                }
                if (row.isEmpty()) {
                    empty = empty == null ? row : empty;
                } else if (isFooter(row)) {
                    footer = footer == null ? row : footer;
                } else if (footer != null) {
                    throw footer.refuse(footer.quote() + " stands among the values. Keep one table to a file.");
                } else if (empty != null && !layout.indexed) {
                    throw empty.refuse("a row of empty cells may be a spacer or a row of NaN. Delete the line, or"
                            + " write NaN in its cells.");
                } else {
                    count(row);
                    empty = null;
                }
            }
            skip(source.comments() > 0, Words.count(source.comments(), "comment"));
        }
        skip(empty != null, "the empty rows at the end");
        skip(footer != null, "the text after line " + lastLine);
        includeNamedColumns();
    }

    /** A remark under the table, such as its source. Beside row names it needs a gap, or it is a row of NaN. */
    private boolean isFooter(TextRow row) {
        boolean apart = row.line() > lastLine + 1;
        String first = row.cell(row.start());
        return rows > 0
                && row.isText(row.start())
                && (apart || (!layout.indexed && right - left > 1))
                && first.chars().anyMatch(Character::isLetter)
                && !first.contains("\n")
                && row.cells().stream().noneMatch(TableLayout::beginsAsNumber);
    }

    private void count(TextRow row) {
        if (row.start() < layout.margin) {
            throw row.refuse(row.start(), "stands in a column that is empty above it. Write NaN in the first cell.");
        }
        if (layout.indexed && TOTAL.matcher(row.cell(layout.margin)).matches()) {
            throw row.refuse(layout.margin, "looks like a row of sums. Delete it, or rename it to keep it.");
        }
        for (int column = left; column < row.size(); column++) {
            Spelling spelling = Spelling.of(row.cell(column));
            if (spelling == Spelling.TEXT) {
                throw TableLayout.notANumber(row, column, column == layout.margin ? TableLayout.INDEX_CURE : "");
            }
            if (!firstSpelled.containsKey(spelling)) {
                firstSpelled.put(spelling, new Place(row, column));
            }
            if (!row.cell(column).isEmpty()) {
                filledColumns.set(column);
            }
        }
        if (widest == null || row.end() > right) {
            widest = row;
            right = row.end();
        }
        if (shortest == null || row.size() < shortest.size()) {
            shortest = row;
        }
        if (shortest.size() < right) {
            TextRow other = row.size() < right ? widest : shortest;
            throw row.refuse("the row has " + Words.count(row.size(), "cell") + ", but line " + other.line() + " has "
                    + other.size() + ". " + raggedCure(other, Math.max(right, row.size())));
        }
        lastLine = row.line();
        long cells = ++rows * (right - left);
        if (cells % CELLS_PER_HEAP_CHECK < right - left) {
            requireRoom(file, cells);
        }
    }

    private String raggedCure(TextRow other, int width) {
        if (layout.separator == ',' && width == 2) {
            return "Make the rows equally long, or give --decimal comma if this is one column.";
        }
        boolean sizes = rows == 1 && other.end() < 3 && SizesLine.mayBeSizes(other);
        return "Make the rows equally long, and check that the file is whole."
                + (sizes ? " If line " + other.line() + " holds sizes, they do not match the rows that follow." : "");
    }

    /** An empty column is one of NaN if the header names it. Unnamed, it is dropped at the edge and refused inside. */
    private void includeNamedColumns() {
        TextRow header = layout.header;
        int size = shortest == null ? 0 : shortest.size();
        for (int column = left; header != null && column < size; column++) {
            if (!header.cell(column).isEmpty()) {
                filledColumns.set(column);
            }
        }
        right = Math.max(left, filledColumns.length());
        if (filledColumns.nextClearBit(left) < right) {
            throw new BadInputException(file + ": column " + (filledColumns.nextClearBit(left) + 1) + " is empty, and"
                    + " may be a spacer or a column of NaN. Delete it, or write NaN in its cells.");
        }
        skip(layout.margin > 0 || right < size, "the empty columns at the edge");
    }

    /** One cell such as 0,5 settles the mark for the whole file. */
    private boolean hasDecimalCommas(Decimal given) {
        Place point = firstSpelled.get(Spelling.POINT);
        Place comma = firstSpelled.get(Spelling.COMMA);
        Place either = firstSpelled.get(Spelling.EITHER);
        if (point != null && comma != null) {
            String other = FileErrors.quote(point.row.cell(point.column)) + " on line " + point.row.line();
            throw comma.row.refuse(comma.column, "and " + other + " have different decimal marks. Use one of them.");
        }
        if (given != Decimal.AUTO) {
            Place wrong = given == Decimal.COMMA ? point : comma;
            if (wrong != null) {
                throw wrong.row.refuse(wrong.column, "does not have the mark that --decimal names. Leave that out.");
            }
            return given == Decimal.COMMA;
        }
        // 1.234 is a fraction, but for semicolon files: those come from places where it may be over a thousand.
        if (point == null
                && comma == null
                && either != null
                && (layout.separator == ';' || either.row.cell(either.column).contains(","))) {
            throw either.row.refuse(
                    either.column,
                    "may have a decimal mark or a thousands mark. Give --decimal comma or --decimal point.");
        }
        return comma != null;
    }

    private Matrix convert(boolean decimalComma, RoundingLoss loss) throws IOException {
        // As text, one very long row can outweigh the matrix.
        firstSpelled.clear();
        widest = null;
        shortest = null;
        Matrix matrix = Matrix.allocate(file.toString(), rows, right - left);
        float[] values = matrix.values();
        int next = 0;
        try (var source = new TextRows(file, layout.separator, '#')) {
            while (next < values.length) {
                TextRow row = source.next();
                if (row == null) {
                    throw new IOException("it shrank while it was being read");
                }
                for (int column = left; column < right && row.line() >= layout.firstLine && !row.isEmpty(); column++) {
                    float value = row.value(column, decimalComma, loss);
                    missing += Float.isNaN(value) && Spelling.of(row.cell(column)) == Spelling.MISSING ? 1 : 0;
                    values[next++] = value;
                }
            }
        }
        return matrix;
    }

    private void skip(boolean happened, String what) {
        if (happened) {
            skipped.add(what);
        }
    }

    private void report(boolean decimalComma, Consumer<String> notes) {

        List<String> parts = new ArrayList<>();
        if (!skipped.isEmpty()) {
            parts.add("skipped " + String.join(", ", skipped));
        }
        if (decimalComma) {
            parts.add("read commas as decimal marks");
        }
        if (missing > 0) {
            parts.add("read " + Words.count(missing, "missing value") + " as NaN");
        }
        if (!parts.isEmpty()) {
            notes.accept(file + ": " + String.join("; ", parts) + ".");
        }
    }
}
