package gradus.cuda.tensor;

import static java.util.stream.Collectors.groupingBy;
import static org.assertj.core.api.Assertions.assertThat;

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
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Both rungs on a real GPU; skipped without one. */
@ParameterizedClass
@CsvSource({"cuda-mma, HOPPER_MMA", "cuda-tensor, HOPPER_WGMMA"})
@Tag("gpu")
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

    /** The guard's argument rests on the model of the tensor cores, which NVIDIA does not document. */
    @Test
    void hostileInputIsWithinTheLimitAndRepairedAsTheModelSays() {
        boolean modelIsExact = Gpu.of(SETTINGS).capability().digits() == 90;
        hostileInputs().stream().collect(groupingBy(Input::shape)).forEach((shape, inputs) -> {
            try (MatmulJob job = variant.prepare(shape, SETTINGS)) {
                for (Input input : inputs) {
                    Result result = multiply(job, input);
                    Outcome expected = model.multiply(input.a(), input.b());
                    float[] c = result.c.values();
                    assertThat(input.shareOfLimit(c)).as("%s", input).isLessThanOrEqualTo(1);
                    assertThat(result.fallback).as("%s", input).isEmpty();
                    assertThat(result.repaired)
                            .as("%s", input)
                            .isEqualTo(expected.failures().size());
                    if (modelIsExact) {
                        expected.failures().keySet().forEach(cell -> expected.c()[cell] = c[cell]);
                        assertThat(c).as("%s", input).isEqualTo(expected.c());
                    }
                }
            }
        });
    }

    @ParameterizedTest
    @EnumSource
    void aPanelFullOfFailuresIsHandedOverWithItsCause(FailureCause cause) {
        for (Input small : Inputs.ruinous(cause)) {
            Shape shape = new Shape(130, 129, small.shape().k());
            Input input = Input.of(
                    small.name(),
                    shape,
                    (i, p) -> small.a().get(i % 5, p),
                    (j, p) -> small.b().get(p, j % 5));
            Result result = multiply(input);
            assertThat(input.shareOfLimit(result.c.values())).as("%s", input).isLessThanOrEqualTo(1);
            assertThat(result.fallback).as("%s", input).contains(handOver(shape.m(), cause));
            assertThat(result.repaired).isZero();
        }
    }

    /** The order of the list is left to chance, and the panels of {@code multiply} are not those of {@code run}. */
    @Test
    void scatteredFailuresAreRepairedWithTheSameBitsEveryTime() {
        Shape shape = new Shape(2100, 4099, 301);
        Input input = new Input("peaked rows", normal(shape.m(), shape.k(), 1), normal(shape.k(), shape.n(), 2));
        float[] a = input.a().values();
        for (int cell = 0; cell < a.length; cell++) {
            a[cell] = (float) Math.exp(4 * a[cell]);
        }
        try (MatmulJob job = variant.prepare(shape, SETTINGS)) {
            Result first = multiply(job, input);
            assertThat(first.fallback).isEmpty();
            assertThat(first.repaired).isBetween(100L, 100_000L);
            IntStream.range(0, shape.m() / 10).parallel().forEach(row -> assertRowWithinLimit(input, first, 10 * row));

            float[] c = new float[first.c.values().length];
            job.load(a, input.b().values(), c);
            for (int run = 0; run < 3; run++) {
                assertThat(job.run()).isEqualTo(first.minima);
                assertThat(job.repairedCells()).isEqualTo(first.repaired);
                job.fetch();
                assertThat(Arrays.mismatch(c, first.c.values())).isEqualTo(-1);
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
        assertThat(result.repaired).isZero();
        assertRowWithinLimit(input, result, 1);
        assertRowWithinLimit(input, result, shape.m() - 1);
    }

    /** One bad row is repaired, and a hundred hand their panel over. */
    @ParameterizedTest
    @ValueSource(ints = {1, 100})
    void cellsThatFailLeaveNoTraceInTheSearchOrTheNextProduct(int badRows) {
        Shape shape = new Shape(4000, 4096, 64);
        int firstBad = shape.m() - badRows;
        // Beside a peak that meets a zero, the tensor cores lose the ones: they would make a bad row 0, not 63.
        Input input = Input.of(
                "a false minimum",
                shape,
                (i, p) -> i >= firstBad && p == 0 ? 0x1p60 : i == firstBad - 1 ? 0.5 : 1,
                (_, p) -> p == 0 ? 0 : 1);
        try (MatmulJob job = variant.prepare(shape, SETTINGS)) {
            Result result = multiply(job, input);
            assertThat(result.minima.cells()).allMatch(cell -> cell.value() == 31.5f);
            assertThat(rowOf(result.c, shape.m() - 1)).containsOnly(63);
            if (badRows == 1) {
                assertThat(result.repaired).isEqualTo(shape.n());
                assertThat(result.fallback).isEmpty();
            } else {
                assertThat(result.fallback.orElseThrow())
                        .endsWith(FailureCause.WIDE_RANGE.reason())
                        .doesNotContain("4000 of");
            }

            Arrays.fill(input.a().values(), 1);
            Result next = multiply(job, input);
            assertThat(next.fallback).isEmpty();
            assertThat(next.repaired).isZero();
        }
    }

    private static void assertRowWithinLimit(Input input, Result result, int row) {
        Matrix a = new Matrix(1, input.shape().k(), rowOf(input.a(), row));
        assertThat(new Input("a row", a, input.b()).shareOfLimit(rowOf(result.c, row)))
                .isLessThanOrEqualTo(1);
    }

    private record Result(Matrix c, Minima minima, Optional<String> fallback, long repaired) {}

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
        return new Result(c, minima, job.fallback(), job.repairedCells());
    }

    private static List<Input> hostileInputs() {
        List<Input> inputs = new ArrayList<>(Inputs.ordinary());
        inputs.addAll(Inputs.borderline());
        for (FailureCause cause : FailureCause.values()) {
            inputs.addAll(Inputs.ruinous(cause));
        }
        return inputs;
    }

    private static String handOver(int rows, FailureCause cause) {
        return "the FP32 kernel made " + rows + " of " + rows + " rows, because " + cause.reason();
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
