package gradus.cuda.splitk;

import static org.assertj.core.api.Assertions.assertThat;

import gradus.core.Settings;
import gradus.core.matmul.MatmulJob;
import gradus.core.matmul.Minima;
import gradus.core.matmul.SeededMatrix;
import gradus.core.matmul.Shape;
import gradus.core.matmul.TwoSmallest;
import gradus.cuda.matmul.DeviceProduct;
import gradus.cuda.matmul.GpuBlock;
import gradus.cuda.matmul.Gpus;
import gradus.cuda.matmul.Multiplier;
import gradus.cuda.matmul.Pipeline;
import gradus.gpu.Gpu;
import java.util.Arrays;
import java.util.SplittableRandom;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Every tile on a GPU, whether or not a plan would choose it for these shapes. */
@Tag("gpu")
class SplitKKernelsTest {
    private static final Settings SETTINGS = Settings.defaults();

    @ParameterizedTest
    @EnumSource
    @Execution(ExecutionMode.CONCURRENT) // Most of the time goes to compiling.
    void aTileIsExactAtEveryEdgeInOnePartOrMany(SplitKTile tile) {
        assertExact(Gpus.first(), tile);
    }

    @ParameterizedTest
    @ValueSource(strings = {"128x128x26214", "70000x7x300", "9x5001x2000"})
    void panelsAndRepeatsGiveTheSameBits(String size) {
        Shape shape = Shape.parse(size);
        float[] a = SeededMatrix.a(shape, 1).toMatrix().values();
        float[] b = SeededMatrix.b(shape, 1).toMatrix().values();
        float[] first = new float[shape.m() * shape.n()], c = new float[first.length];
        try (MatmulJob job = Gpus.variant("cuda-splitk").prepare(shape, SETTINGS)) {
            Minima minima = job.multiply(a, b, first);
            job.load(a, b, c);
            for (int run = 0; run < 3; run++) {
                assertThat(job.run()).isEqualTo(minima);
                job.fetch();
                assertThat(Arrays.mismatch(c, first)).isEqualTo(-1);
            }
        }
    }

    /** Small whole numbers add up exactly in any order. The first shape has aligned rows, and the second has not. */
    static void assertExact(Gpu gpu, SplitKTile tile) {
        for (int over : new int[] {4, 1}) {
            Shape shape = new Shape(tile.rows + 1, tile.cols == 1 ? 1 : tile.cols + over, 8 * tile.depth + over);
            float[] a = wholeNumbers(shape.m() * shape.k()), b = wholeNumbers(shape.k() * shape.n());
            float[] expected = product(shape, a, b);
            TwoSmallest search = new TwoSmallest();
            search.offerRange(expected, 0, expected.length);
            for (int steps : new int[] {1, 5, 9}) {
                SplitKPlan plan = new SplitKPlan(shape, gpu.multiprocessors(), tile, steps);
                Multiplier.Factory launches = (workspace, _) -> new CudaSplitK.Launches(workspace, plan);
                try (var device = new DeviceProduct(gpu, GpuBlock.whole(shape), launches, SETTINGS.timeout())) {
                    float[] c = new float[expected.length];
                    Minima found = new Pipeline(device).multiply(a, b, c);
                    assertThat(c).as("%s: %s", shape, plan).isEqualTo(expected);
                    assertThat(found).as("%s: %s", shape, plan).isEqualTo(search.minima(shape.n()));
                }
            }
        }
    }

    private static float[] wholeNumbers(int count) {
        SplittableRandom random = new SplittableRandom(count);
        float[] values = new float[count];
        for (int i = 0; i < count; i++) {
            values[i] = random.nextInt(-8, 9);
        }
        return values;
    }

    private static float[] product(Shape shape, float[] a, float[] b) {
        int n = shape.n(), k = shape.k();
        float[] c = new float[shape.m() * n];
        for (int cell = 0; cell < c.length; cell++) {
            for (int p = 0; p < k; p++) {
                c[cell] += a[cell / n * k + p] * b[p * n + cell % n];
            }
        }
        return c;
    }
}
