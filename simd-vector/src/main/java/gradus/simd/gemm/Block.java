package gradus.simd.gemm;

import java.util.Objects;

/** A rectangle within a row-major array: cell (i, j) is {@code data[offset + i * stride + j]}. It may be empty. */
@SuppressWarnings("ArrayRecordComponent") // A view, never compared.
public record Block(float[] data, int offset, int stride, int rows, int cols) implements Source {

    public Block {
        if (rows < 0 || cols < 0 || stride < cols) {
            throw new IllegalArgumentException("no block is " + rows + "x" + cols + " with stride " + stride);
        }
        if (rows > 0 && cols > 0) {
            Objects.checkFromIndexSize(offset, (rows - 1L) * stride + cols, data.length);
        }
    }

    /** A matrix whose rows lie end to end from the start of the array. */
    public static Block of(float[] data, int rows, int cols) {
        return new Block(data, 0, cols, rows, cols);
    }

    /** The part from (row, col) on, cut off where this block ends. */
    public Block part(int row, int col, int maxRows, int maxCols) {
        int partRows = Math.clamp(rows - row, 0, maxRows);
        int partCols = Math.clamp(cols - col, 0, maxCols);
        return new Block(data, partRows == 0 || partCols == 0 ? 0 : index(row, col), stride, partRows, partCols);
    }

    public int index(int row, int col) {
        return offset + row * stride + col;
    }

    @Override
    public void copyRow(int row, int col, int count, float[] into) {
        System.arraycopy(data, index(row, col), into, 0, count);
    }
}
