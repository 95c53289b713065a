package gradus.cuda.tensor;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import gradus.core.Settings;
import gradus.core.matmul.Matmul;
import gradus.core.matmul.MatmulJob;
import gradus.core.matmul.MatmulVariant;
import gradus.core.matmul.Matrix;
import gradus.core.matmul.Minima;
import gradus.core.matmul.Shape;
import gradus.core.matmul.TwoSmallest;
import gradus.cuda.tensor.SplitModel.Outcome;
import gradus.gpu.Gpu;
import gradus.harness.matmul.Conformance;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.SplittableRandom;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Assumptions;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Both rungs on a real GPU; skipped without one. */
@ParameterizedClass
@CsvSource({"cuda-mma, HOPPER_MMA", "cuda-tensor, HOPPER_WGMMA"})
class TensorKernelsTest {
    private static final Settings SETTINGS = Settings.defaults();

    private final MatmulVariant variant;
    private final SplitModel model;

    TensorKernelsTest(String name, SplitModel model) {
        this.variant = Matmul.variant(name);
        this.model = model;
    }

    @BeforeEach
    void requireGpu() {
        variant.obstacle(SETTINGS).ifPresent(Assumptions::abort);
    }

    @Test
    void conforms() {
        Conformance.assertPasses(variant, SETTINGS);
    }

    @Test
    void hostileInputIsWithinTheLimitAndHandedOverAsTheModelSays() {
        for (Input input : hostileInputs()) {
            Result result = multiply(input);
            assertThat(input.shareOfLimit(result.c.values())).as("%s", input).isLessThanOrEqualTo(1);
            int m = input.shape().m();
            assertThat(result.fallback)
                    .as("%s", input)
                    .isEqualTo(model.multiply(input.a(), input.b()).alarm().map(alarm -> handOver(m, alarm)));
        }
    }

    /** The guard's argument rests on this model of the tensor cores, which NVIDIA does not document. */
    @Test
    void hopperGivesTheBitsOfTheModel() {
        assumeTrue(Gpu.of(SETTINGS).capability().digits() == 90, "the model is exact only for Hopper");
        for (Input input : hostileInputs()) {
            Outcome expected = model.multiply(input.a(), input.b());
            if (expected.alarm().isEmpty()) {
                assertThat(multiply(input).c.values()).as("%s", input).isEqualTo(expected.c());
            }
        }
    }

    /** These shapes also give cuda-tensor every kind of last round: wide patches, cut ones and an odd column. */
    @ParameterizedTest
    @ValueSource(strings = {"8192", "4097x4097x100", "4096x4096x64", "3000x2900x16", "2200x2200x200"})
    void normalDataStaysOnTheTensorCores(String size) {
        Shape shape = Shape.parse(size);
        Input input = new Input("normal", normal(shape.m(), shape.k(), 1), normal(shape.k(), shape.n(), 2));
        input.a().values()[shape.k() + 1] = 1e-20f; // Some entries are always tiny. Make sure of it.
        input.b().values()[shape.n() + 1] = -1e-20f;

        Result result = multiply(input);

        assertThat(result.fallback).isEmpty();
        for (int row : new int[] {1, shape.m() - 1}) {
            Matrix a = new Matrix(1, shape.k(), rowOf(input.a(), row));
            assertThat(new Input("a row", a, input.b()).shareOfLimit(rowOf(result.c, row)))
                    .isLessThanOrEqualTo(1);
        }
    }

    @Test
    void aPanelThatIsHandedOverLeavesNoTraceInTheSearchOrTheNextProduct() {
        Shape shape = new Shape(4000, 4096, 64);
        // Beside a peak that meets a zero, the tensor cores lose the ones: they would make the last row 0, not 63.
        Input input = Input.of(
                "a false minimum",
                shape,
                (i, p) -> i == shape.m() - 1 && p == 0 ? 0x1p60 : i == shape.m() - 2 ? 0.5 : 1,
                (_, p) -> p == 0 ? 0 : 1);
        try (MatmulJob job = variant.prepare(shape, SETTINGS)) {
            Result result = multiply(job, input);
            assertThat(result.minima.cells()).allMatch(cell -> cell.value() == 31.5f);
            assertThat(result.fallback.orElseThrow())
                    .endsWith(Alarm.WIDE_RANGE.reason())
                    .doesNotContain("4000 of");

            Arrays.fill(input.a().values(), 1);
            assertThat(multiply(job, input).fallback).isEmpty();
        }
    }

    private record Result(Matrix c, Minima minima, Optional<String> fallback) {}

    private Result multiply(Input input) {
        try (MatmulJob job = variant.prepare(input.shape(), SETTINGS)) {
            return multiply(job, input);
        }
    }

    /** Also checks the minima against the product's own cells. */
    private static Result multiply(MatmulJob job, Input input) {
        Matrix c = Matrix.allocate("C", input.a().rows(), input.b().cols());
        Minima minima = job.multiply(input.a().values(), input.b().values(), c.values());
        TwoSmallest search = new TwoSmallest();
        search.offerRange(c.values(), 0, c.values().length);
        assertThat(minima).as("%s", input).isEqualTo(search.minima(c.cols()));
        return new Result(c, minima, job.fallback());
    }

    private static List<Input> hostileInputs() {
        List<Input> inputs = new ArrayList<>(Inputs.ordinary());
        inputs.addAll(Inputs.borderline());
        for (Alarm alarm : Alarm.values()) {
            inputs.addAll(Inputs.ruinous(alarm));
        }
        return inputs;
    }

    private static String handOver(int rows, Alarm alarm) {
        return "the FP32 kernel made " + rows + " of " + rows + " rows, because " + alarm.reason();
    }

    private static Matrix normal(int rows, int cols, long seed) {
        Matrix matrix = Matrix.allocate("A normal matrix", rows, cols);
        IntStream.range(0, rows).parallel().forEach(row -> {
            SplittableRandom random = new SplittableRandom(seed << 32 | row);
            for (int col = 0; col < cols; col++) {
                matrix.values()[row * cols + col] = (float) random.nextGaussian();
            }
        });
        return matrix;
    }

    private static float[] rowOf(Matrix matrix, int row) {
        return Arrays.copyOfRange(matrix.values(), row * matrix.cols(), (row + 1) * matrix.cols());
    }
}
