package gradus.mpi;

import static org.junit.jupiter.api.Assumptions.assumeTrue;

import gradus.core.Settings;
import gradus.core.ep.Ep;
import gradus.core.matmul.Matmul;
import gradus.gpu.KernelCompiler;
import gradus.harness.ep.EpConformance;
import gradus.harness.matmul.Conformance;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The rungs for several GPUs, on four simulated ones. */
@Tag("slow")
class SimulatedGpusTest {
    private static final Settings SIMULATED =
            Settings.defaults().withSimulation().withTransport("threads");

    /** CI has installed one, so there its absence fails. */
    @BeforeEach
    void needsACompiler() {
        assumeTrue(
                KernelCompiler.findForSimulator().isPresent() || "true".equals(System.getenv("CI")),
                "no CUDA compiler");
    }

    @ParameterizedTest
    @ValueSource(strings = {"multi-gpu", "mpi-gpu"})
    void aMatmulRungConforms(String name) {
        Conformance.assertPasses(Matmul.variant(name), SIMULATED);
    }

    @ParameterizedTest
    @ValueSource(strings = {"multi-gpu", "mpi-gpu"})
    void anEpRungConforms(String name) {
        EpConformance.assertPasses(Ep.variant(name), SIMULATED);
    }
}
