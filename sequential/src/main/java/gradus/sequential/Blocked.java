package gradus.sequential;

import gradus.core.Ints;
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
 * Works on one block of B at a time, small enough to stay in the cache while every row of A uses it.
 *
 * <p>Removes: reading all of B from memory for each row of C. The block's rows are copied to arrays of their own, which
 * brings a second gain: the inner loop uses one index for both arrays, so C2 can prove that its steps are independent,
 * and turns it into vector instructions.
 *
 * <p>Next bottleneck: every multiply-add still loads and stores its cell of C.
 *
 * <p>{@code ./gradus bench matmul --variants reordered,blocked --sizes 2000}
 */
public final class Blocked implements MatmulVariant {
    /** A block of 384 KB: three quarters of a Zen 3 core's L2. */
    private static final int KC = 96, NC = 1024;

    @Override
    public Rung rung() {
        return new Rung("blocked", Tier.SEQUENTIAL, 30, "reuse a block of B while it is in the cache");
    }

    @Override
    public MatmulJob prepare(Shape shape, Settings settings) {
        return HostJob.of(shape, Blocked::multiply);
    }

    private static Minima multiply(Shape shape, float[] a, float[] b, float[] c) {
        int m = shape.m(), n = shape.n(), k = shape.k();
        TwoSmallest search = new TwoSmallest();
        int width = padded(Math.min(NC, n));
        float[][] block = new float[Math.min(KC, k)][width];
        float[] sums = new float[width], earlier = new float[width];
        LongSums longSums = new LongSums(m * n, k, KC);
        for (int col = 0, cols; col < n; col += cols) {
            cols = Math.min(NC, n - col);
            for (int top = 0, depth; top < k; top += depth) {
                depth = Math.min(KC, k - top);
                for (int p = 0; p < depth; p++) {
                    System.arraycopy(b, (top + p) * n + col, block[p], 0, cols);
                }
                for (int i = 0; i < m; i++) {
                    Arrays.fill(sums, 0f); // Not from C: a large sum would round these small terms away.
                    for (int p = 0; p < depth; p++) {
                        addScaled(a[i * k + top + p], block[p], sums, cols);
                    }
                    int cell = i * n + col;
                    if (top > 0) {
                        System.arraycopy(c, cell, earlier, 0, cols);
                        addScaled(1, earlier, sums, cols);
                    }
                    System.arraycopy(sums, 0, c, cell, cols);
                    if (longSums.isDue(top, top + depth)) {
                        longSums.carry(c, cell, cell, cols, top + depth);
                    }
                    if (top + depth == k) {
                        search.offerRange(c, cell, cell + cols);
                    }
                }
            }
        }
        return search.minima(n);
    }

    private static void addScaled(float factor, float[] row, float[] sums, int count) {
        for (int j = 0; j < count; j++) {
            sums[j] += factor * row[j];
        }
    }

    /**
     * A length at which an array and its header fill whole cache lines. Arrays made one after another then start at the
     * same place in a line, so when C2 aligns its stores to one of them, its loads from the others are aligned too.
     */
    private static int padded(int length) {
        int lineFloats = 16, headerFloats = 4;
        return Ints.roundUp(length + headerFloats, lineFloats) - headerFloats;
    }

    @Override
    public OptionalDouble estimateSeconds(Shape shape, Settings settings) {
        double innerLoops = (double) shape.m() * shape.k() * Math.ceilDiv(shape.n(), NC);
        return OptionalDouble.of(200e-9 + innerLoops * 8e-9 + shape.flops() / 25e9 + shape.bytes() / 4e9);
    }
}
