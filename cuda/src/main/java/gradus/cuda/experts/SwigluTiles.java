package gradus.cuda.experts;

import gradus.core.ep.Bf16;
import gradus.core.matmul.Matrix;

/**
 * Puts a matrix into the tiles that swiglu.cuh reads, as a model does once, when it loads its weights. A tile holds 64
 * values of k for each of 128 columns, in BF16, exactly as shared memory wants them. A panel is two tiles wide.
 */
final class SwigluTiles {
    static final int COLS = 128;

    private static final int DEPTH = 64;
    private static final int CHUNK = 8;

    private SwigluTiles() {}

    /** The BF16 values of so many panels, zeros beyond the edges included. */
    static long size(int depth, int panels) {
        return (long) panels * Math.ceilDiv(depth, DEPTH) * 2 * COLS * DEPTH;
    }

    /** The same 128 columns of both matrices share a panel. */
    static short[] paired(Matrix gate, Matrix up) {
        int panels = Math.ceilDiv(gate.cols(), COLS);
        short[] tiles = new short[Math.toIntExact(size(gate.rows(), panels))];
        for (int panel = 0; panel < panels; panel++) {
            put(gate, panel * COLS, tiles, panel, 0);
            put(up, panel * COLS, tiles, panel, 1);
        }
        return tiles;
    }

    /** A panel is 256 consecutive columns. */
    static short[] inOrder(Matrix down) {
        short[] tiles = new short[Math.toIntExact(size(down.rows(), Math.ceilDiv(down.cols(), 2 * COLS)))];
        for (int half = 0; half * COLS < down.cols(); half++) {
            put(down, half * COLS, tiles, half / 2, half % 2);
        }
        return tiles;
    }

    private static void put(Matrix matrix, int firstCol, short[] tiles, int panel, int half) {
        float[] weights = matrix.values();
        int cols = Math.min(COLS, matrix.cols() - firstCol);
        for (int k = 0; k < matrix.rows(); k++) {
            int tile = (int) size(matrix.rows(), panel) + (k / DEPTH * 2 + half) * COLS * DEPTH;
            for (int col = 0; col < cols; col++) {
                // Within 32 columns, column 8q + 2j + e goes to line 8j + 2q + e: see PATCH_COLS in swiglu.cuh.
                int line = col / 32 * 32 + col % 8 / 2 * 8 + col % 32 / 8 * 2 + col % 2;
                int chunk = (k % DEPTH / CHUNK) ^ (line % 8); // As chunkOffset in tiles.cuh.
                tiles[tile + line * DEPTH + chunk * CHUNK + k % CHUNK] =
                        Bf16.encode(weights[k * matrix.cols() + firstCol + col]);
            }
        }
    }
}
