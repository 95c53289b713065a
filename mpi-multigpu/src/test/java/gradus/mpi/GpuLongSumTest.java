package gradus.mpi;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.withinPercentage;

import gradus.core.Settings;
import gradus.core.matmul.Matmul;
import gradus.core.matmul.MatmulJob;
import gradus.core.matmul.Shape;
import java.util.Arrays;
import java.util.List;
import org.junit.jupiter.api.Assumptions;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** One running float sum of a million tenths is 1% off. */
@Tag("gpu")
class GpuLongSumTest {

    @ParameterizedTest
    @ValueSource(strings = {"multi-gpu", "mpi-gpu"})
    void tenthsAddUpOnTwoWorkers(String name) {
        Settings settings =
                Settings.defaults().withTransport("threads").withRanks(2).withDevices(List.of(0, 0));
        Matmul.variant(name).obstacle(settings).ifPresent(Assumptions::abort);
        Shape shape = new Shape(8, 8, 1_000_000);
        float[] a = new float[8_000_000], b = new float[8_000_000], c = new float[64];
        Arrays.fill(a, 0.1f);
        Arrays.fill(b, 1);

        try (MatmulJob job = Matmul.prepare(name, shape, settings)) {
            job.multiply(a, b, c);
        }

        for (float cell : c) {
            assertThat(cell).isCloseTo(100_000, withinPercentage(0.02));
        }
    }
}
