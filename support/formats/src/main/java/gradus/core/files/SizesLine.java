package gradus.core.files;

import gradus.core.files.ReadOptions.Labels;
import java.io.IOException;
import java.util.List;
import java.util.Optional;

/**
 * A line of sizes above the values, as courses hand matrices out: "2 3" for two rows of three, or "3" for a square. A
 * line counts as sizes only if exactly such a table follows it.
 */
final class SizesLine {
    private SizesLine() {}

    /** The sample's line of sizes, if it has one. Asks when the line could as well be a row of the matrix. */
    static Optional<TextRow> in(FirstRows sample, Labels header) throws IOException {
        List<TextRow> table =
                sample.rows().stream().dropWhile(row -> row.isText(row.start())).toList();
        if (table.size() < 2 || !mayBeSizes(table.getFirst())) {
            return Optional.empty();
        }
        TextRow line = table.getFirst();
        List<TextRow> below = table.subList(1, table.size());
        if (line.end() == 3) {
            if (header == Labels.AUTO && listsCoordinates(line, below) && rowsAfter(line, sample) == size(line, 2)) {
                throw line.refuse(line.quote() + " and the lines below may list a sparse matrix's sizes and entries."
                        + " If so, put the line '%%MatrixMarket matrix coordinate real general' above them. If they"
                        + " are rows of values, give --header no.");
            }
            return Optional.empty();
        }
        long rows = size(line, 0), cols = size(line, line.end() - 1);
        int width = below.getFirst().end();
        boolean couldBeValues = line.size() >= width && line.end() <= width;
        boolean fits = width == cols || (line.end() == 1 && width == 1); // A vector's size is its length.
        // Nobody means "1 2" over "3 4" as the sizes of one row.
        if (!fits || (couldBeValues && (rows == 1 || header == Labels.NO)) || rowsAfter(line, sample) != rows) {
            return Optional.empty();
        }
        if (couldBeValues && header == Labels.AUTO) {
            throw line.refuse(line.quote() + " may be the matrix's sizes or a row of values. Give --header yes to skip"
                    + " it, or --header no to keep it.");
        }
        return Optional.of(line);
    }

    static boolean mayBeSizes(TextRow row) {
        return row.end() <= 3
                && row.cells().subList(0, row.end()).stream().allMatch(cell -> cell.matches("[1-9]\\d{0,9}"));
    }

    private static boolean listsCoordinates(TextRow sizes, List<TextRow> below) {
        return below.size() > 1
                && below.stream().allMatch(row -> row.end() == 3 && isIndex(row, 0, sizes) && isIndex(row, 1, sizes));
    }

    private static boolean isIndex(TextRow row, int column, TextRow sizes) {
        return row.cell(column).matches("\\d{1,10}") && size(row, column) <= size(sizes, column);
    }

    private static long size(TextRow row, int column) {
        return Long.parseLong(row.cell(column));
    }

    private static long rowsAfter(TextRow line, FirstRows sample) throws IOException {
        long count = 0;
        try (var source = new TextRows(line.file(), sample.separator(), '#')) {
            for (TextRow row = source.next(); row != null; row = source.next()) {
                count += row.line() > line.line() && !row.isEmpty() && !row.isText(row.start()) ? 1 : 0;
            }
        }
        return count;
    }
}
