package gradus.cuda;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.withinPercentage;

import gradus.core.Settings;
import gradus.core.matmul.Cell;
import gradus.core.matmul.Matmul;
import gradus.core.matmul.MatmulJob;
import gradus.core.matmul.Minima;
import gradus.core.matmul.Shape;
import java.util.Arrays;
import org.junit.jupiter.api.Assumptions;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Long sums and repairs on the simulated GPU, so that a machine without a real one tests them too. */
@Tag("slow")
class SimulatedAccuracyTest {
    private static final Settings SIMULATED = Settings.defaults().withSimulation();

    /** One running sum would be 0.04% off. */
    @ParameterizedTest
    @ValueSource(strings = {"cuda", "cuda-splitk"})
    void tenthsAddUp(String name) {
        Shape shape = new Shape(1, 1, 40_001);
        float[] c = {Float.NaN};
        try (MatmulJob job = prepare(name, shape)) {
            job.multiply(filled(shape.k(), 0.1f), filled(shape.k(), 1), c);
        }
        assertThat(c[0]).isCloseTo(4000.1f, withinPercentage(0.01));
    }

    /** Beside a peak that meets a zero, the tensor cores lose the ones: they would make a bad row 0, not 39. */
    @ParameterizedTest
    @CsvSource({"2, 70, false", "9, 0, true"})
    void aFewBadRowsAreRepairedAndManyAreHandedOver(int badRows, long repaired, boolean handedOver) {
        Shape shape = new Shape(10, 35, 40);
        float[] a = filled(10 * 40, 1), b = filled(40 * 35, 1), c = new float[10 * 35];
        Arrays.fill(b, 0, 35, 0);
        for (int row = 0; row < badRows; row++) {
            a[row * 40] = 0x1p60f;
        }
        try (MatmulJob job = prepare("cuda-mma", shape)) {
            Minima minima = job.multiply(a, b, c);

            assertThat(c).containsOnly(39);
            assertThat(minima.cells()).containsExactly(new Cell(39, 0, 0), new Cell(39, 0, 1));
            assertThat(job.repairedCells()).isEqualTo(repaired);
            assertThat(job.fallback().isPresent()).isEqualTo(handedOver);
        }
    }

    private static MatmulJob prepare(String name, Shape shape) {
        Matmul.variant(name).obstacle(SIMULATED).ifPresent(Assumptions::abort);
        return Matmul.prepare(name, shape, SIMULATED);
    }

    private static float[] filled(int count, float value) {
        float[] values = new float[count];
        Arrays.fill(values, value);
        return values;
    }
}
