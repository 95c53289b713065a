package gradus.cuda;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import gradus.core.Settings;
import gradus.core.matmul.MatmulJob;
import gradus.core.matmul.MatmulVariant;
import gradus.core.matmul.Minima;
import gradus.core.matmul.Shape;
import gradus.cuda.matmul.Gpus;
import java.util.Arrays;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The GPU rungs that {@code auto} can pick stay accurate at any k. The errors of equal terms do not cancel. */
@Tag("gpu")
@ParameterizedClass
@ValueSource(strings = {"cuda", "cuda-splitk", "cuda-mma", "cuda-tensor"})
class LongSumTest {
    private final String name;

    LongSumTest(String name) {
        this.name = name;
    }

    @ParameterizedTest
    @ValueSource(strings = {"64x64x4000000", "1500x1501x270001"})
    void tenthsAddUp(String size) {
        Shape shape = Shape.parse(size);
        float[] c = multiply(shape, filled(shape.m() * shape.k(), 0.1f));

        double exact = (double) 0.1f * shape.k();
        assertThat((double) c[0]).isCloseTo(exact, within(2e-4 * exact));
        assertThat(Arrays.mismatch(c, filled(c.length, c[0]))).isEqualTo(-1);
    }

    @Test
    void onesAreCountedBeyondTheLastWholeNumberThatHasANeighbour() {
        Shape shape = new Shape(1, 8, 30_000_000);
        assertThat(multiply(shape, filled(shape.k(), 1))).containsOnly(3e7f);
    }

    @Test
    void anInfiniteTotalStaysInfinite() {
        Shape shape = new Shape(130, 130, 270_000);
        float[] a = filled(shape.m() * shape.k(), 1);
        a[0] = Float.NEGATIVE_INFINITY;
        float[] c = multiply(shape, a);

        assertThat(Arrays.copyOf(c, shape.n())).containsOnly(Float.NEGATIVE_INFINITY);
        assertThat(c[shape.n()]).isEqualTo(shape.k());
    }

    /** A times ones. The first cell is a smallest one in every product here. */
    private float[] multiply(Shape shape, float[] a) {
        MatmulVariant variant = Gpus.variant(name);
        assumeTrue(variant.estimateSeconds(shape, Settings.defaults()).isPresent(), "the GPU is too small");
        float[] c = filled(shape.m() * shape.n(), Float.NaN);
        try (MatmulJob job = variant.prepare(shape, Settings.defaults())) {
            Minima minima = job.multiply(a, filled(shape.k() * shape.n(), 1), c);
            assertThat(minima.first().value()).isEqualTo(c[0]);
        }
        return c;
    }

    private static float[] filled(int count, float value) {
        float[] values = new float[count];
        Arrays.fill(values, value);
        return values;
    }
}
