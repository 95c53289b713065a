package gradus.threads;

import static org.assertj.core.api.Assertions.assertThat;

import gradus.core.Settings;
import gradus.core.matmul.Matmul;
import gradus.core.matmul.MatmulJob;
import gradus.core.matmul.MatmulVariant;
import gradus.core.matmul.Matrix;
import gradus.core.matmul.Minima;
import gradus.core.matmul.Product;
import gradus.core.matmul.Shape;
import gradus.harness.matmul.Conformance;
import gradus.harness.matmul.Probe;
import gradus.harness.matmul.ProductCheck;
import gradus.simd.gemm.Blocking;
import gradus.simd.gemm.GemmJob;
import java.util.Arrays;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ThreadsTest {
    private final MatmulVariant threads = Matmul.variant("threads");

    @ParameterizedTest
    @CsvSource({"2, Infinity", "1, 1e7", "7, 1e7"})
    void conforms(int count, double maxFlops) {
        Conformance.assertPasses(threads, Settings.defaults().withThreads(count), maxFlops);
    }

    /** Each narrow kernel, with its tasks cut along the rows, the columns and the depth; and the packed loops. */
    @ParameterizedTest
    @CsvSource({
        "1001x1x4500, dot products",
        "2x1x99001, dot products",
        "3x9001x70, scaled rows",
        "2x131x3001, scaled rows",
        "1001x64x70, tile",
        "64x1001x70, tile",
        "33x35x5003, tile",
        "7x2400x2100, scaled rows",
        "12x2311x43, scaled rows",
        "13x2400x2100, tile",
        "1001x9x2051, A in place",
        "521x2300x1030, tile"
    })
    void thinProductsTakeAPathThatSuitsThem(String size, String path) {
        Shape shape = Shape.parse(size);
        Matrix a = Probe.INTEGERS.a(shape, 1).toMatrix(),
                b = Probe.INTEGERS.b(shape, 1).toMatrix();
        Matrix c = Matrix.allocate("C", shape.m(), shape.n());
        Arrays.fill(c.values(), Float.NaN);
        try (MatmulJob job = threads.prepare(shape, Settings.defaults().withThreads(3))) {
            Minima minima = job.multiply(a.values(), b.values(), c.values());
            Probe.INTEGERS.check(job, new ProductCheck(a, b, Product.of(c), minima, threads.accuracy()));
            assertThat(job.detail().orElseThrow()).contains(path);
        }
    }

    /** Many threads read A in place where the machine allows. A second product must not meet the first one's B. */
    @ParameterizedTest
    @CsvSource({"2, 101x333x47", "6, 101x333x47", "6, 301x9x100", "6, 5x700x21"})
    void theLoopsAreExactOverManyPanelsAndBlocks(int count, String size) {
        Shape shape = Shape.parse(size);
        try (MatmulJob job = new GemmJob(shape, Threads.gemm(60, 128, 10, count, Blocking.paysToPackA(count)))) {
            for (int seed = 1; seed <= 2; seed++) {
                Matrix a = Probe.INTEGERS.a(shape, seed).toMatrix();
                Matrix b = Probe.INTEGERS.b(shape, seed).toMatrix();
                Matrix c = Matrix.allocate("C", shape.m(), shape.n());
                Arrays.fill(c.values(), Float.NaN);
                Minima minima = job.multiply(a.values(), b.values(), c.values());
                Probe.INTEGERS.check(job, new ProductCheck(a, b, Product.of(c), minima, threads.accuracy()));
            }
        }
    }
}
