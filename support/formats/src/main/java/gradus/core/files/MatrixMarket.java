package gradus.core.files;

import gradus.core.BadInputException;
import gradus.core.matmul.Matrix;
import gradus.formats.InputFile;
import gradus.formats.RoundingLoss;
import java.io.BufferedReader;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Locale;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.commons.lang3.math.NumberUtils;

/** Reads NIST's Matrix Market format, dense or sparse, into a dense matrix. */
final class MatrixMarket {
    private static final Pattern BANNER_START = Pattern.compile("(?i)\\s*%%?MatrixMarket");
    private static final Pattern BANNER = Pattern.compile("\\s*%%?matrixmarket\\h+(?<object>matrix|vector)"
            + "\\h+(?<format>array(?!\\h+pattern)|coordinate)"
            + "\\h+(?<field>real|double|integer|unsigned-integer|pattern|complex)"
            + "\\h+(?<symmetry>general|symmetric|hermitian|skew-symmetric)(?!\\S)");

    /** @param line where it stands, from 1 */
    record Banner(long line, String text) {}

    private final Path file;
    private final TextRows lines;
    private final RoundingLoss loss;
    private final boolean vector;
    private final boolean pattern;
    private final boolean mirrored;
    private final boolean skew;
    private long expected;
    private long entries;
    private long lastLine;

    private MatrixMarket(Path file, TextRows lines, Matcher banner, RoundingLoss loss) {
        this.file = file;
        this.lines = lines;
        this.loss = loss;
        this.vector = banner.group("object").equals("vector");
        this.pattern = banner.group("field").equals("pattern");
        this.mirrored = !banner.group("symmetry").equals("general");
        this.skew = banner.group("symmetry").equals("skew-symmetric");
    }

    static boolean isBanner(String line) {
        return BANNER_START.matcher(line).lookingAt();
    }

    /** The file's banner, which may have comments and blank lines above it. */
    static Optional<Banner> banner(Path file) throws IOException {
        try (BufferedReader in = InputFile.text(file)) {
            // Only a comment is read whole, since one line of values can fill the heap.
            for (long line = 1; ; line++) {
                int first = in.read();
                while (first == ' ' || first == '\t') {
                    first = in.read();
                }
                if (first == '%' || first == '#') {
                    String text = (char) first + Objects.requireNonNullElse(in.readLine(), "");
                    if (isBanner(text)) {
                        return Optional.of(new Banner(line, text));
                    }
                } else if (first == '\r') {
                    line--;
                } else if (first != '\n') {
                    return Optional.empty();
                }
            }
        }
    }

    static Matrix read(Path file, ReadOptions options, Consumer<String> notes, RoundingLoss loss) throws IOException {
        Banner found = banner(file).orElse(new Banner(1, ""));
        Matcher banner = BANNER.matcher(found.text().toLowerCase(Locale.ROOT));
        if (!banner.lookingAt()) {
            throw new BadInputException(file + ", line " + found.line() + ": the Matrix Market banner is missing or"
                    + " wrong. Begin the file with one such as '%%MatrixMarket matrix coordinate real general'.");
        }
        if (banner.group("field").equals("complex")) {
            throw new BadInputException(file + " holds complex numbers. Save the real part or the magnitude instead.");
        }
        try (var lines = new TextRows(file, TextRows.WHITESPACE, '%')) {
            var reader = new MatrixMarket(file, lines, banner, loss);
            Matrix matrix = reader.read(banner.group("format").equals("array"));
            return reader.vector ? options.orient(file, matrix, notes) : matrix;
        }
    }

    private Matrix read(boolean dense) throws IOException {
        TextRow sizes = lines.next();
        while (sizes != null && sizes.cell(0).startsWith("#")) {
            sizes = lines.next();
        }
        if (sizes == null) {
            throw new BadInputException(file + " is truncated: it ends before its line of sizes. Copy it again.");
        }
        String axes = vector ? "the length" : "rows and columns";
        requireCells(sizes, dimensions() + (dense ? 0 : 1), dense ? axes : axes + ", and the number of entries");
        long rows = count(sizes, 0);
        long cols = vector ? 1 : count(sizes, 1);
        if (mirrored && rows != cols) {
            throw sizes.refuse("a symmetric matrix must be square, not " + rows + "x" + cols + ". Correct the sizes.");
        }
        double cells = mirrored ? rows * (rows + (skew ? -1.0 : 1.0)) / 2 : (double) rows * cols;
        expected = dense ? (long) cells : count(sizes, dimensions());
        if (expected > InputFile.mostBytes(file) / 2) {
            throw sizes.refuse("the file is truncated, or these sizes are wrong: its " + Files.size(file)
                    + " bytes cannot hold the entries of " + sizes.quote() + ". Copy or save it again.");
        }
        lastLine = sizes.line();
        Matrix matrix = Matrix.allocate(file.toString(), rows, cols);
        if (dense) {
            readArray(matrix);
        } else {
            readCoordinates(matrix);
        }
        TextRow extra = lines.next();
        if (extra != null) {
            throw extra.refuse("the file has more than the " + expected + " entries that line " + sizes.line()
                    + " declares. Correct the sizes.");
        }
        return matrix;
    }

    /** Column by column; of a symmetric matrix, only the lower triangle. */
    private void readArray(Matrix matrix) {
        for (int col = 0; col < matrix.cols(); col++) {
            for (int row = mirrored ? col + (skew ? 1 : 0) : 0; row < matrix.rows(); row++) {
                TextRow entry = nextEntry();
                requireCells(entry, 1, "one value");
                put(matrix, row, col, value(entry, 0));
            }
        }
    }

    private void readCoordinates(Matrix matrix) {
        int triangle = 0;
        while (entries < expected) {
            TextRow entry = nextEntry();
            String place = vector ? "an index" : pattern ? "a row and a column" : "a row, a column";
            requireCells(entry, dimensions() + (pattern ? 0 : 1), pattern ? place : place + " and a value");
            int row = index(entry, 0, matrix.rows());
            int col = vector ? 0 : index(entry, 1, matrix.cols());
            float value = pattern ? 1 : value(entry, dimensions());
            if (skew && row == col && value != 0) {
                throw entry.refuse("a skew-symmetric matrix has zeros on its diagonal. Correct the banner.");
            }
            // Mirroring a file that lists both triangles would double every value.
            if (mirrored && triangle * Integer.signum(row - col) < 0) {
                throw entry.refuse("a symmetric file lists one triangle, but this has both. Call it 'general'.");
            }
            triangle = row == col ? triangle : Integer.signum(row - col);
            // Repeated entries add up, as in SciPy and MATLAB.
            float earlier = matrix.get(row, col);
            float sum = earlier == 0 ? value : earlier + value;
            if (Float.isInfinite(sum) && Float.isFinite(earlier) && Float.isFinite(value)) {
                throw entry.refuse("the sum of this cell's entries overflows float32. Scale the values down.");
            }
            loss.count((double) earlier + value, sum, () -> "the sum on line " + entry.line());
            put(matrix, row, col, sum);
        }
    }

    private int dimensions() {
        return vector ? 1 : 2;
    }

    private void put(Matrix matrix, int row, int col, float value) {
        matrix.values()[row * matrix.cols() + col] = value;
        if (mirrored && row != col) {
            matrix.values()[col * matrix.cols() + row] = skew ? 0 - value : value;
        }
    }

    private TextRow nextEntry() {
        TextRow entry = lines.next();
        if (entry == null) {
            throw new BadInputException(file + " is truncated: it ends after line " + lastLine + ", with " + entries
                    + " of its " + expected + " entries. Copy or save it again.");
        }
        entries++;
        lastLine = entry.line();
        return entry;
    }

    private static void requireCells(TextRow line, int count, String what) {
        if (line.size() != count) {
            throw line.refuse("expected " + what + ", but found " + line.quote()
                    + ". Check the banner, and that the file is whole.");
        }
    }

    private float value(TextRow line, int column) {
        if (!Spelling.of(line.cell(column)).isNumber() || line.cell(column).contains(",")) {
            throw line.refuse(column, "is not a number. Write it as in -1.5e3.");
        }
        return line.value(column, false, loss);
    }

    private static int index(TextRow line, int column, int limit) {
        long index = count(line, column);
        if (index < 1 || index > limit) {
            String axis = column == 0 ? "rows" : "columns";
            throw line.refuse(column, "is out of range: the " + axis + " are numbered from 1 to " + limit + ".");
        }
        return (int) index - 1;
    }

    private static long count(TextRow line, int column) {
        long count = NumberUtils.toLong(line.cell(column), -1);
        if (count < 0) {
            throw line.refuse(column, "is not a possible size or index. Write a whole number from 1.");
        }
        return count;
    }
}
