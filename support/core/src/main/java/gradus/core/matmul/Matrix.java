package gradus.core.matmul;

import gradus.core.BadInputException;
import gradus.core.Memory;
import java.math.BigInteger;
import java.util.Locale;
import java.util.Objects;
import java.util.stream.IntStream;

/** A row-major {@code float[]} with its dimensions. The array is shared, never copied. */
@SuppressWarnings("ArrayRecordComponent") // Matrices are equal only if they share their array.
public record Matrix(int rows, int cols, float[] values) implements Operand {
    /** The longest array that every JVM allocates. */
    public static final int MAX_CELLS = Integer.MAX_VALUE - 8;

    /** A matrix as a formula. */
    public interface Cells {
        double at(int row, int col);
    }

    public Matrix {
        requireSize("A matrix", rows, cols);
        if (values.length != rows * cols) {
            throw new BadInputException(
                    "A " + rows + "x" + cols + " matrix has " + rows * cols + " cells, not " + values.length + ".");
        }
    }

    /** A matrix of zeros, or a refusal that calls it {@code what} if it is empty or too large for the heap. */
    public static Matrix allocate(String what, long rows, long cols) {
        requireSize(what, rows, cols);
        Memory.requireHeap(what + " (" + rows + "x" + cols + ")", rows * cols * Float.BYTES);
        return new Matrix((int) rows, (int) cols, new float[(int) (rows * cols)]);
    }

    static void requireSize(String what, long rows, long cols) {
        if (rows < 1 || cols < 1) {
            throw new BadInputException(what + " is " + rows + "x" + cols + ", but needs a row and a column at least.");
        }
        if (rows > MAX_CELLS || cols > MAX_CELLS || rows * cols > MAX_CELLS) {
            BigInteger cells = BigInteger.valueOf(rows).multiply(BigInteger.valueOf(cols));
            throw new BadInputException(String.format(
                    Locale.ROOT,
                    "%s is %dx%d, which is %,d cells (%,d bytes), but a matrix holds at most %,d cells.",
                    what,
                    rows,
                    cols,
                    cells,
                    cells.multiply(BigInteger.valueOf(Float.BYTES)),
                    MAX_CELLS));
        }
    }

    /** Overwrites every cell, on several threads, and returns this matrix. */
    public Matrix fill(Cells cells) {
        IntStream.range(0, rows).parallel().forEach(row -> {
            for (int col = 0; col < cols; col++) {
                values[row * cols + col] = (float) cells.at(row, col);
            }
        });
        return this;
    }

    @Override
    public float get(int row, int col) {
        return values[Objects.checkIndex(row, rows) * cols + Objects.checkIndex(col, cols)];
    }

    @Override
    public void copyRow(int row, int firstCol, int count, float[] into, int offset) {
        System.arraycopy(values, row * cols + firstCol, into, offset, count);
    }

    @Override
    public Matrix toMatrix() {
        return this;
    }
}
