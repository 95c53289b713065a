package gradus.simd.gemm;

import static gradus.simd.gemm.Blocking.SUMS_STRIDE;

import gradus.core.matmul.LongSums;
import gradus.core.matmul.TwoSmallest;

/**
 * A block of C whose cells are sums of {@code k} terms. The terms arrive in order, from one product or from several.
 * The first overwrite the block, and after the last it is searched.
 *
 * {@snippet :
 * Output c = new Output(block, 3000);
 * gemm.multiply(firstThirdOfA, firstThirdOfB, c);
 * gemm.multiply(restOfA, restOfB, c.from(1000));
 * }
 *
 * @param firstIndex the search knows cell (i, j) as number {@code firstIndex + i * indexStride + j}
 */
public record Output(Block c, long k, long firstK, float sign, int firstIndex, int indexStride, LongSums longSums)
        implements Sink {

    /** The search knows each cell by its index in the block's own array. */
    public Output(Block c, long k) {
        this(c, k, Blocking.MAX_KC);
    }

    /** For terms that arrive in panels of about this depth. */
    public Output(Block c, long k, int panelDepth) {
        this(c, k, 0, 1, c.offset(), c.stride(), new LongSums(c.rows() * c.cols(), k, panelDepth));
    }

    /** The same block, for a product that supplies the terms from number {@code firstK} on. */
    public Output from(long firstK) {
        return new Output(c, k, firstK, sign, firstIndex, indexStride, longSums);
    }

    /** The same block, for a product that is added (1) or subtracted (-1). */
    public Output withSign(float sign) {
        return new Output(c, k, firstK, sign, firstIndex, indexStride, longSums);
    }

    public Output searchedAs(int firstIndex, int indexStride) {
        return new Output(c, k, firstK, sign, firstIndex, indexStride, longSums);
    }

    @Override
    public void update(float[] sums, Range rows, Range cols, Range depth, TwoSmallest search) {
        int row = rows.start(), col = cols.start();
        int count = Math.min(cols.end(), c.cols()) - col;
        int height = count > 0 ? Math.min(rows.end(), c.rows()) - row : 0;
        long start = firstK + depth.start(), end = start + depth.size();
        for (int i = 0; i < height; i++) {
            if (start == 0) {
                FloatRuns.scale(sign, sums, i * SUMS_STRIDE, c.data(), c.index(row + i, col), count);
            } else {
                FloatRuns.addScaled(sign, sums, i * SUMS_STRIDE, c.data(), c.index(row + i, col), count);
            }
        }
        for (int i = row; longSums.isDue(start, end) && i < row + height; i++) {
            longSums.carry(c.data(), c.index(i, col), i * c.cols() + col, count, end);
        }
        for (int i = row; end == k && i < row + height; i++) {
            VectorSearch.offer(c.data(), c.index(i, col), count, firstIndex + i * indexStride + col, search);
        }
    }
}
