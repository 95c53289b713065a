package gradus.harness.matmul;

import gradus.core.Rung;
import gradus.core.Settings;
import gradus.core.Tier;
import gradus.core.matmul.HostJob;
import gradus.core.matmul.MatmulJob;
import gradus.core.matmul.MatmulVariant;
import gradus.core.matmul.Minima;
import gradus.core.matmul.Shape;
import gradus.core.matmul.TwoSmallest;
import java.util.Arrays;
import java.util.function.Function;

/** A right kernel in parts, from which tests put wrong ones together. */
public final class Kernels {
    private Kernels() {}

    public static MatmulVariant variant(HostJob.Kernel kernel) {
        return jobs(shape -> HostJob.of(shape, kernel));
    }

    public static MatmulVariant jobs(Function<Shape, MatmulJob> jobs) {
        return jobs(Tier.SEQUENTIAL, jobs);
    }

    public static MatmulVariant jobs(Tier tier, Function<Shape, MatmulJob> jobs) {
        return new MatmulVariant() {
            @Override
            public Rung rung() {
                return new Rung("under-test", tier, 0, "a test's kernel");
            }

            @Override
            public MatmulJob prepare(Shape shape, Settings settings) {
                return jobs.apply(shape);
            }
        };
    }

    public static Minima right(Shape shape, float[] a, float[] b, float[] c) {
        return firstTerms(shape.k(), shape, a, b, c);
    }

    /** Sums only so many terms of each cell, and searches the result honestly. */
    public static Minima firstTerms(int terms, Shape shape, float[] a, float[] b, float[] c) {
        Arrays.fill(c, 0);
        for (int i = 0; i < shape.m(); i++) {
            for (int p = 0; p < terms; p++) {
                for (int j = 0; j < shape.n(); j++) {
                    c[i * shape.n() + j] += a[i * shape.k() + p] * b[p * shape.n() + j];
                }
            }
        }
        return search(shape, c);
    }

    public static Minima search(Shape shape, float[] c) {
        TwoSmallest search = new TwoSmallest();
        search.offerRange(c, 0, c.length);
        return search.minima(shape.n());
    }

    /** The values with only their leading mantissa bits: 7 for BF16, 10 for TF32. */
    public static float[] rounded(float[] values, int bits) {
        float[] result = new float[values.length];
        for (int i = 0; i < values.length; i++) {
            int rounded = (Float.floatToIntBits(values[i]) + (1 << (22 - bits))) & (-1 << (23 - bits));
            result[i] = Float.intBitsToFloat(rounded);
        }
        return result;
    }

    /** True for both probes, and false for uniform data. */
    public static boolean looksLikeAProbe(float[] b) {
        return b[0] == (int) b[0];
    }
}
