package gradus.cuda;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.within;
import static org.assertj.core.api.Assertions.withinPercentage;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import gradus.core.Settings;
import gradus.core.ep.Ep;
import gradus.core.matmul.Matmul;
import gradus.core.matmul.MatmulJob;
import gradus.core.matmul.SeededMatrix;
import gradus.core.matmul.Shape;
import gradus.gpu.GpuCounts;
import gradus.gpu.KernelCompiler;
import gradus.gpu.KernelCounts;
import gradus.gpu.Simulator;
import gradus.harness.ep.EpConformance;
import gradus.harness.matmul.Conformance;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The rungs for one GPU, on the simulated one. */
class SimulatedVariantsTest {
    private static final Settings SIMULATED = Settings.defaults().withSimulation();

    /** CI has installed one, so there its absence fails. */
    @BeforeEach
    void needsACompiler() {
        assumeTrue(
                KernelCompiler.findForSimulator().isPresent() || "true".equals(System.getenv("CI")),
                "no CUDA compiler");
    }

    @Tag("slow")
    @ParameterizedTest
    @ValueSource(
            strings = {
                "cuda-naive",
                "cuda-coalesced",
                "cuda-shared",
                "cuda-registers",
                "cuda-vectorized",
                "cuda-warptile",
                "cuda",
                "cuda-splitk",
                "cuda-mma"
            })
    void aMatmulRungConforms(String name) {
        Conformance.assertPasses(Matmul.variant(name), SIMULATED);
    }

    @Tag("slow")
    @ParameterizedTest
    @ValueSource(strings = {"cuda-simple", "cuda"})
    void anEpRungConforms(String name) {
        EpConformance.assertPasses(Ep.variant(name), SIMULATED);
    }

    /** The figures are those of ncu on an H200, at n = 256. */
    @ParameterizedTest
    @CsvSource({"cuda-vectorized, 49248, 176166", "cuda-warptile, 41056, 77881"})
    void theCountsAreThoseOfAGpu(String name, long sectors, long passes) {
        Shape shape = Shape.square(256);
        var _ = Simulator.get().takeCounts();
        try (MatmulJob job = Matmul.prepare(name, shape, SIMULATED)) {
            job.multiply(
                    SeededMatrix.a(shape, 1).toMatrix().values(),
                    SeededMatrix.b(shape, 1).toMatrix().values(),
                    new float[256 * 256]);
        }

        GpuCounts counts = KernelCounts.total(Simulator.get().takeCounts());
        assertThat(counts.globalSectors()).isCloseTo(sectors, within(100L));
        assertThat(counts.sharedPasses()).isCloseTo(passes, withinPercentage(1));
    }

    @ParameterizedTest
    @ValueSource(strings = {"cublas", "cublas-pinned", "cuda-tensor"})
    void whatNeedsHardwareSaysSo(String name) {
        assertThat(Matmul.variant(name).obstacle(SIMULATED).orElseThrow()).contains("needs a real GPU");
        assertThat(Matmul.variant(name).obstacle(Settings.defaults()).orElse(""))
                .doesNotContain("--simulate");
    }

    @ParameterizedTest
    @ValueSource(ints = {64, 16384})
    void autoNeverChoosesTheSimulator(int size) {
        Shape shape = Shape.square(size);
        // This module has only GPU rungs, so auto is left with none.
        assertThatThrownBy(() -> Matmul.variant("auto").resolve(shape, SIMULATED))
                .hasMessageContaining("no rung to choose from");
    }
}
