package gradus.forkjoin;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.withinPercentage;

import gradus.core.Settings;
import gradus.core.matmul.Matmul;
import gradus.core.matmul.MatmulJob;
import gradus.core.matmul.MatmulVariant;
import gradus.core.matmul.Minima;
import gradus.core.matmul.Shape;
import java.util.Arrays;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Equal terms are the worst for a float sum, since all their rounding errors point the same way. */
class LongSumsTest {

    @ParameterizedTest
    @CsvSource({"2x2x4096, 1", "1x1x1100000, 1", "1x32x300000, 1", "2x5x1100000, 3"})
    void everyRungThatAutoMayPickAddsTenthsAccurately(String size, int threads) {
        check(Shape.parse(size), threads, 0.1f, 0.01);
    }

    @Tag("slow")
    @Test
    void onesGoOnAddingUpBeyondTwoToThe24() {
        check(new Shape(1, 2, 30_000_000), 2, 1, 0);
    }

    @Test
    void rungsWithOneRunningSumLeaveALargeKToTheOthers() {
        assertThat(candidates(new Shape(1, 8, 30_000_000), Settings.defaults()))
                .extracting(MatmulVariant::name)
                .containsExactly("blocked", "simd-packed", "threads");
    }

    private static void check(Shape shape, int threads, float term, double percent) {
        Settings settings = Settings.defaults().withThreads(threads);
        float[] a = new float[shape.m() * shape.k()], b = new float[shape.k() * shape.n()];
        Arrays.fill(a, term);
        Arrays.fill(b, 1);
        for (MatmulVariant rung : candidates(shape, settings)) {
            float[] c = new float[shape.m() * shape.n()];
            rung.warmUp(shape, settings);
            try (MatmulJob job = rung.prepare(shape, settings)) {
                Minima minima = job.multiply(a, b, c);
                assertThat(c).as(rung.name()).containsOnly(minima.first().value());
                assertThat((double) c[0])
                        .as(rung.name())
                        .isCloseTo((double) term * shape.k(), withinPercentage(percent));
            }
        }
    }

    private static List<MatmulVariant> candidates(Shape shape, Settings settings) {
        return Matmul.variants().stream()
                .filter(rung -> rung.estimateSeconds(shape, settings).isPresent())
                .toList();
    }
}
