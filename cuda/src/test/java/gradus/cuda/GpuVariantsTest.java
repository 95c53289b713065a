package gradus.cuda;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import gradus.core.Settings;
import gradus.core.matmul.Matmul;
import gradus.core.matmul.MatmulJob;
import gradus.core.matmul.Minima;
import gradus.core.matmul.SeededMatrix;
import gradus.core.matmul.Shape;
import gradus.core.matmul.TwoSmallest;
import gradus.cuda.matmul.Gpus;
import gradus.harness.matmul.Conformance;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The FP32 rungs and the yardsticks, on a GPU. */
@Tag("gpu")
class GpuVariantsTest {
    private static final Settings SETTINGS = Settings.defaults();

    static List<String> rungs() {
        return List.of(
                "cuda-naive",
                "cuda-coalesced",
                "cuda-shared",
                "cuda-registers",
                "cuda-vectorized",
                "cuda-warptile",
                "cuda");
    }

    static Stream<String> variants() {
        return Stream.concat(rungs().stream(), Stream.of("cuda-splitk", "cublas", "cublas-pinned"));
    }

    @ParameterizedTest
    @MethodSource("variants")
    void conforms(String name) {
        Conformance.assertPasses(Gpus.variant(name), SETTINGS);
    }

    /** These rungs sum such a k in one chain of fused multiply-adds, so tiles and panels must not change a bit. */
    @ParameterizedTest
    @ValueSource(strings = {"4097x4097x37", "4100x4100x48", "2500x2200x130", "40000x300x21", "300x40001x16"})
    void everyRungGivesTheSameBitsInPanelsAndResident(String size) {
        Shape shape = Shape.parse(size);
        var _ = Gpus.first();
        float[] a = SeededMatrix.a(shape, 1).toMatrix().values();
        float[] b = SeededMatrix.b(shape, 1).toMatrix().values();
        float[] expected = new float[shape.m() * shape.n()];
        try (MatmulJob job = Matmul.prepare("cuda-naive", shape, SETTINGS)) {
            job.load(a, b, expected);
            job.run();
            job.fetch();
        }
        Minima minima = minimaOf(expected, shape);
        float[] c = new float[expected.length];
        for (String name : rungs()) {
            try (MatmulJob job = Matmul.prepare(name, shape, SETTINGS)) {
                Arrays.fill(c, Float.NaN);
                assertThat(job.multiply(a, b, c)).as(name).isEqualTo(minima);
                assertThat(Arrays.mismatch(c, expected)).as(name).isEqualTo(-1);

                job.multiply(new float[a.length], b, c);
                job.load(a, b, c);
                assertThat(job.run()).as(name).isEqualTo(minima);
                job.fetch();
                assertThat(Arrays.mismatch(c, expected)).as(name).isEqualTo(-1);
                assertThat(job.phases().keySet()).containsExactly("upload", "compute", "download");
            }
        }
    }

    /** More tiles than a grid's second dimension holds, and a C whose byte offsets pass 2³². */
    @ParameterizedTest
    @ValueSource(strings = {"100000000x1x1", "1x100000000x1", "33000x33001x1"})
    void reachesTheLastCellOfHugeShapes(String size) {
        Shape shape = Shape.parse(size);
        assumeTrue(Gpus.first().memoryBytes() > 2 * shape.bytes(), "the GPU is too small");
        assumeTrue(Runtime.getRuntime().maxMemory() > 2 * shape.bytes(), "the heap is too small");
        float[] a = new float[shape.m()], b = new float[shape.n()], c = new float[shape.m() * shape.n()];
        Arrays.fill(a, 1);
        Arrays.fill(b, -1);
        a[a.length - 1] = 2;
        b[b.length - 1] = -3;
        for (String name :
                Stream.concat(rungs().stream(), Stream.of("cuda-splitk")).toList()) {
            try (MatmulJob job = Matmul.prepare(name, shape, SETTINGS)) {
                c[c.length - 1] = Float.NaN;
                job.load(a, b, c);
                assertThat(job.run().first())
                        .as(name)
                        .hasToString("-6.0 at (" + (shape.m() - 1) + ", " + (shape.n() - 1) + ")");
                job.fetch();
                assertThat(c[c.length - 1]).as(name).isEqualTo(-6);
            }
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"cuda", "cublas-pinned"})
    void refusesStepsOutOfOrder(String name) {
        MatmulJob job = Gpus.variant(name).prepare(Shape.square(1), SETTINGS);
        float[] one = {1}, c = {0};
        assertThatThrownBy(job::run).hasMessage("load comes before run");
        job.load(one, one, c);
        assertThatThrownBy(job::fetch).hasMessage("run comes before fetch");
        job.close();
        job.close();
        assertThatThrownBy(() -> job.multiply(one, one, c)).hasMessage("The job is closed.");
    }

    private static Minima minimaOf(float[] c, Shape shape) {
        TwoSmallest search = new TwoSmallest();
        search.offerRange(c, 0, c.length);
        return search.minima(shape.n());
    }
}
