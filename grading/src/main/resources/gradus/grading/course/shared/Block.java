package assignment;

import java.util.Arrays;

/**
 * A rectangle within a row-major matrix, and one thread's cache-blocked product of such rectangles. It copies nothing:
 * blocks that do not overlap can be written by different threads.
 *
 * @param first the index in {@code cells} of the top left cell
 * @param pitch the columns of the whole matrix
 */
record Block(float[] cells, int first, int rows, int cols, int pitch) {
    /** 64 rows of 1024 floats are 256 KB, which fits in a core's L2 cache. */
    private static final int KC = 64, NC = 1024;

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

    /** Adds a times b to this block. It copies b once, so it needs a few dozen rows to reach its full speed. */
    void addProduct(Block a, Block b) {
        float[][] copy = new float[Math.min(KC, b.rows)][Math.min(NC, cols)];
        float[] sums = new float[Math.min(NC, cols)];
        for (int left = 0; left < cols; left += NC) {
            int width = Math.min(NC, cols - left);
            for (int top = 0; top < b.rows; top += KC) {
                int depth = Math.min(KC, b.rows - top);
                for (int p = 0; p < depth; p++) {
                    System.arraycopy(b.cells, b.index(top + p, left), copy[p], 0, width);
                }
                for (int i = 0; i < rows; i++) {
                    System.arraycopy(cells, index(i, left), sums, 0, width);
                    addRows(a.cells, a.index(i, top), copy, depth, sums, width);
                    System.arraycopy(sums, 0, cells, index(i, left), width);
                }
            }
        }
    }

    /** Four rows of B for each load and store of a sum. One index serves all arrays, so the JIT vectorises the loops. */
    private static void addRows(float[] a, int at, float[][] b, int depth, float[] sums, int width) {
        int p = 0;
        for (; p + 4 <= depth; p += 4) {
            float a0 = a[at + p], a1 = a[at + p + 1], a2 = a[at + p + 2], a3 = a[at + p + 3];
            float[] b0 = b[p], b1 = b[p + 1], b2 = b[p + 2], b3 = b[p + 3];
            for (int j = 0; j < width; j++) {
                sums[j] += (a0 * b0[j] + a1 * b1[j]) + (a2 * b2[j] + a3 * b3[j]);
            }
        }
        for (; p < depth; p++) {
            float a0 = a[at + p];
            float[] b0 = b[p];
            for (int j = 0; j < width; j++) {
                sums[j] += a0 * b0[j];
            }
        }
    }
}
