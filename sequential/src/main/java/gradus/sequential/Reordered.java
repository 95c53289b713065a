package gradus.sequential;

import gradus.core.Rung;
import gradus.core.Settings;
import gradus.core.Tier;
import gradus.core.matmul.HostJob;
import gradus.core.matmul.LongSums;
import gradus.core.matmul.MatmulJob;
import gradus.core.matmul.MatmulVariant;
import gradus.core.matmul.Minima;
import gradus.core.matmul.Shape;
import gradus.core.matmul.TwoSmallest;
import java.util.Arrays;
import java.util.OptionalDouble;

/**
 * Swaps the two inner loops, so that a row of C is built from whole rows of B.
 *
 * <p>Removes: the walk down a column. Every byte of a cache line is now used, and the additions are independent.
 *
 * <p>Next bottleneck: every row of C reads all of B, which comes from memory again once it outgrows the cache.
 *
 * <p>{@code ./gradus bench matmul --variants naive,reordered --sizes 1000}
 */
public final class Reordered implements MatmulVariant {

    @Override
    public Rung rung() {
        return new Rung("reordered", Tier.SEQUENTIAL, 20, "walk memory in the order it is laid out");
    }

    @Override
    public MatmulJob prepare(Shape shape, Settings settings) {
        return HostJob.of(shape, Reordered::multiply);
    }

    private static Minima multiply(Shape shape, float[] a, float[] b, float[] c) {
        int m = shape.m(), n = shape.n(), k = shape.k();
        TwoSmallest search = new TwoSmallest();
        for (int i = 0; i < m; i++) {
            Arrays.fill(c, i * n, (i + 1) * n, 0f);
            for (int p = 0; p < k; p++) {
                float aip = a[i * k + p];
                for (int j = 0; j < n; j++) {
                    c[i * n + j] += aip * b[p * n + j];
                }
            }
            search.offerRange(c, i * n, (i + 1) * n);
        }
        return search.minima(n);
    }

    /** It sets nothing up, so it wins on a handful of cells. Its single running sums rule out a large k. */
    @Override
    public OptionalDouble estimateSeconds(Shape shape, Settings settings) {
        return shape.k() > LongSums.MAX_TERMS
                ? OptionalDouble.empty()
                : OptionalDouble.of(20e-9 + (double) shape.m() * shape.k() * 3e-9 + shape.flops() / 3.5e9);
    }
}
