package gradus.simd.gemm;

import static gradus.simd.gemm.Blocking.SUMS_STRIDE;

import gradus.core.matmul.TwoSmallest;

/**
 * A block of C, and what a product does to it:
 *
 * {@snippet :
 * Output.overwrite(c);                                   // C = A·B
 * Output.add(c).searchedAs(firstRow * n + firstCol, n);  // C += A·B, and the sums are final
 * }
 */
public final class Output implements Sink {
    private static final int NOT_SEARCHED = -1;

    private final Block c;
    private final boolean overwrites;
    private final float sign;
    private final int firstIndex;
    private final int indexStride;

    private Output(Block c, boolean overwrites, float sign, int firstIndex, int indexStride) {
        this.c = c;
        this.overwrites = overwrites;
        this.sign = sign;
        this.firstIndex = firstIndex;
        this.indexStride = indexStride;
    }

    public static Output overwrite(Block c) {
        return new Output(c, true, 1, NOT_SEARCHED, 0);
    }

    public static Output add(Block c) {
        return new Output(c, false, 1, NOT_SEARCHED, 0);
    }

    /** Takes -A·B in place of A·B. */
    public Output negated() {
        return new Output(c, overwrites, -sign, firstIndex, indexStride);
    }

    /** Offers each finished cell to the search, under its index in the block's own array. */
    public Output searched() {
        return searchedAs(c.offset(), c.stride());
    }

    /** Offers each finished cell (i, j) to the search as number {@code firstIndex + i * indexStride + j}. */
    public Output searchedAs(int firstIndex, int indexStride) {
        return new Output(c, overwrites, sign, firstIndex, indexStride);
    }

    @Override
    public void store(float[] sums, int row, int col, int rows, int cols, boolean firstPanel) {
        int height = Math.min(rows, c.rows() - row), count = Math.min(cols, c.cols() - col);
        for (int i = 0; i < height && count > 0; i++) {
            if (firstPanel && overwrites) {
                FloatRuns.scale(sign, sums, i * SUMS_STRIDE, c.data(), c.index(row + i, col), count);
            } else {
                FloatRuns.addScaled(sign, sums, i * SUMS_STRIDE, c.data(), c.index(row + i, col), count);
            }
        }
    }

    @Override
    public void finish(int row, int col, int rows, int cols, TwoSmallest search) {
        int height = Math.min(rows, c.rows() - row), count = Math.min(cols, c.cols() - col);
        for (int i = row; i < row + height && firstIndex != NOT_SEARCHED; i++) {
            VectorSearch.offer(c.data(), c.index(i, col), count, firstIndex + i * indexStride + col, search);
        }
    }
}
