package gradus.cuda.splitk;

import static org.assertj.core.api.Assertions.assertThat;

import gradus.core.matmul.Matrix;
import gradus.core.matmul.Shape;
import java.util.SplittableRandom;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The choice of tile and parts, which needs no GPU. */
class SplitKPlanTest {
    private static final int H100_MULTIPROCESSORS = 132;

    @ParameterizedTest
    @CsvSource({"128x128x262144", "512x2x500000", "64x64x4000000", "1x8x30000000", "1x1x100000000"})
    void aSmallCWithALongKFillsTheGpu(String size) {
        SplitKPlan plan = plan(size);
        assertThat(plan.tile().count(plan.shape()) * plan.parts()).isGreaterThanOrEqualTo(H100_MULTIPROCESSORS);
    }

    @Test
    void aLargeCIsNotSplit() {
        assertThat(plan("8192")).hasToString("tiles of 64x128, k in 1 part");
        assertThat(plan("8192x8192x262000").partialBytes()).isZero();
    }

    @ParameterizedTest
    @CsvSource({"8192x1x8192, 4, 8192", "4194304x16x16, 16, 4194304", "1x8192x8192, 8192, 8", "16x4096x4096, 4096, 16"})
    void aNarrowProductGetsANarrowTile(String size, int mostCols, int mostRows) {
        assertThat(plan(size).tile().cols).isLessThanOrEqualTo(mostCols);
        assertThat(plan(size).tile().rows).isLessThanOrEqualTo(mostRows);
    }

    @Test
    void everyPlanCoversKAndStaysWithinItsLimits() {
        SplittableRandom random = new SplittableRandom(1);
        for (int trial = 0; trial < 2000; trial++) {
            int k = upTo(Matrix.MAX_CELLS, random), m = upTo(Matrix.MAX_CELLS / k, random);
            Shape shape = new Shape(m, upTo(Matrix.MAX_CELLS / Math.max(m, k), random), k);
            SplitKPlan plan = SplitKPlan.fastest(shape, upTo(200, random));

            assertThat(plan.tile().suits(shape)).as("%s", shape).isTrue();
            assertThat((long) plan.parts() * plan.partDepth() - k)
                    .as("%s", shape)
                    .isBetween(0L, plan.partDepth() - 1L);
            assertThat(plan.steps()).as("%s", shape).isBetween(1, plan.tile().mostSteps());
            assertThat(plan.tile().count(shape) * plan.parts()).as("%s", shape).isLessThan(Integer.MAX_VALUE);
            assertThat(plan.partialBytes()).as("%s", shape).isLessThan((64 << 20) + shape.bytes() / 10);
        }
    }

    private static SplitKPlan plan(String size) {
        return SplitKPlan.fastest(Shape.parse(size), H100_MULTIPROCESSORS);
    }

    /** Spread evenly over the powers of two, with both ends likely. */
    private static int upTo(int most, SplittableRandom random) {
        return Math.clamp((long) Math.pow(most, random.nextDouble(-0.1, 1.1)), 1, most);
    }
}
