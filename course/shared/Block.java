package assignment;

import java.util.Arrays;

/**
 * A rectangle within a row-major matrix. It copies nothing, and blocks that do not overlap can be written by different
 * threads.
 *
 * @param first the index in {@code cells} of the top left cell
 * @param pitch the columns of the whole matrix
 */
@SuppressWarnings("ArrayRecordComponent") // A view of the array, which is never compared.
record Block(float[] cells, int first, int rows, int cols, int pitch) {

    static Block of(float[] cells, int rows, int cols) {
        return new Block(cells, 0, rows, cols, cols);
    }

    /** The rows from {@code from} up to, but without, {@code to}. */
    Block sliceRows(int from, int to) {
        return new Block(cells, index(from, 0), to - from, cols, pitch);
    }

    Block sliceCols(int from, int to) {
        return new Block(cells, index(0, from), rows, to - from, pitch);
    }

    int index(int row, int col) {
        return first + row * pitch + col;
    }

    void clear() {
        for (int i = 0; i < rows; i++) {
            Arrays.fill(cells, index(i, 0), index(i, cols), 0f);
        }
    }

    /** Offers every cell under its index in {@code cells}, plus {@code offset}. */
    void offerTo(TwoSmallest search, int offset) {
        for (int i = 0; i < rows; i++) {
            search.offerRange(cells, index(i, 0), index(i, cols), offset);
        }
    }
}
