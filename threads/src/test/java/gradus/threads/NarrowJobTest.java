package gradus.threads;

import static org.assertj.core.api.Assertions.assertThat;

import gradus.core.matmul.MatmulJob;
import gradus.core.matmul.Matrix;
import gradus.core.matmul.Shape;
import gradus.core.matmul.TwoSmallest;
import gradus.simd.gemm.InPlaceKernel;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;

class NarrowJobTest {
    private static final List<InPlaceKernel> KERNELS = List.of(InPlaceKernel.values());

    /** Any plan is correct, so small cuts reach every loop and edge, with every kernel, on small matrices. */
    @Property(seed = "1", tries = 150)
    void anyPlanGivesTheExactProductTwice(@ForAll long seed) {
        Random random = new Random(seed);
        int m = random.nextInt(1, 40), n = random.nextInt(1, 80), k = random.nextInt(1, 50);
        InPlaceKernel kernel = KERNELS.get(random.nextInt(KERNELS.size()));
        int kc = random.nextInt(1, 60);
        NarrowPlan plan = new NarrowPlan(
                kernel,
                random.nextInt(5) > 0,
                random.nextInt(1, 4),
                6 * random.nextInt(1, 7),
                kernel.cols() * random.nextInt(1, 4),
                kc,
                random.nextInt(1, Math.min(Math.ceilDiv(k, kc), 3) + 1));
        try (MatmulJob job = new NarrowJob(new Shape(m, n, k), plan)) {
            for (int round = 0; round < 2; round++) {
                float[] a = integers(random, m * k), b = integers(random, k * n);
                float[] c = new float[m * n], expected = new float[m * n];
                for (int cell = 0; cell < m * n; cell++) {
                    for (int p = 0; p < k; p++) {
                        expected[cell] += a[cell / n * k + p] * b[p * n + cell % n];
                    }
                }
                TwoSmallest search = new TwoSmallest();
                search.offerRange(expected, 0, m * n);
                Arrays.fill(c, Float.NaN);
                assertThat(job.multiply(a, b, c)).as("%s", plan).isEqualTo(search.minima(n));
                assertThat(c).as("%s", plan).isEqualTo(expected);
            }
        }
    }

    @Property(seed = "1", tries = 2000)
    void everyPlanNeedsLittleMemoryAndHasATaskForEachThread(@ForAll long seed) {
        Random random = new Random(seed);
        int m = size(random, Matrix.MAX_CELLS), n = size(random, Matrix.MAX_CELLS / m);
        int k = size(random, Matrix.MAX_CELLS / Math.max(m, n)), threads = size(random, 4096);
        Shape shape = new Shape(m, n, k);
        if (NarrowPlan.suits(shape, threads)) {
            NarrowPlan plan = NarrowPlan.of(shape, threads);
            long tasks = (long) plan.slices() * Math.ceilDiv(m, plan.mc()) * Math.ceilDiv(n, plan.nc());
            long partialSums = plan.slices() > 1 ? (long) plan.slices() * m * n : 0;
            assertThat(tasks).as("%s", shape).isBetween((long) plan.threads(), (long) Integer.MAX_VALUE);
            assertThat(plan.threads()).isBetween(1, threads);
            assertThat(plan.slices()).isBetween(1, k);
            assertThat(Float.BYTES * (partialSums / plan.threads() + (long) plan.kc() * plan.nc()))
                    .as("%s", shape)
                    .isLessThan(5_000_000);
        }
    }

    /** As often a few as a few million. */
    private static int size(Random random, int most) {
        return (int) Math.min(most, Math.pow(most, 1.1 * random.nextDouble()));
    }

    private static float[] integers(Random random, int count) {
        float[] values = new float[count];
        for (int at = 0; at < count; at++) {
            values[at] = random.nextInt(1, 9) * (random.nextBoolean() ? 1 : -1);
        }
        return values;
    }
}
