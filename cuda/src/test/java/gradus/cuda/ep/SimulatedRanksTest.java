package gradus.cuda.ep;

import static gradus.cuda.ep.GpuRanksTest.EXAMPLE;
import static gradus.cuda.ep.GpuRanksTest.LOW;
import static gradus.cuda.ep.GpuRanksTest.NORMAL;
import static gradus.cuda.ep.GpuRanksTest.output;
import static gradus.cuda.ep.GpuRanksTest.queueLayer;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import gradus.core.GpuFeature;
import gradus.core.Settings;
import gradus.core.ep.Batch;
import gradus.core.ep.EpOptions;
import gradus.core.ep.EpOptions.Mode;
import gradus.core.ep.Expert;
import gradus.core.ep.Rows;
import gradus.core.ep.inputs.Router;
import gradus.core.ep.inputs.SeededBatch;
import gradus.gpu.KernelCompiler;
import gradus.harness.ep.EpConformance;
import java.lang.foreign.Arena;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** What needs kernels but no real GPU. */
class SimulatedRanksTest {
    private static final Settings SETTINGS = Settings.defaults().withSimulation();

    /** CI has installed one, so there its absence fails. */
    @BeforeEach
    void needsACompiler() {
        assumeTrue(
                KernelCompiler.findForSimulator().isPresent() || "true".equals(System.getenv("CI")),
                "no CUDA compiler");
    }

    /** The hot expert has two tiles, and both layers have two steps. The simulator also looks for races. */
    @Tag("slow")
    @Test
    void swigluIsRightWithMmaAndWithout() {
        Batch batch = new SeededBatch(2, 4, 66, 67, 2, Router.HOT, 1).load(Arena.ofAuto());
        EpOptions options = NORMAL.withExpert(new Expert.Swiglu(65, 1));

        EpConformance.check(new CudaEp(), batch, options, SETTINGS);
        EpConformance.check(new CudaEp(), batch, options, SETTINGS.without(GpuFeature.NATIVE_CASTS));
    }

    @Test
    void refusesStepsThatWouldReadAnEarlierBatch() {
        try (GpuRanks ranks = GpuRanks.open(EXAMPLE.shape(Mode.LOW_LATENCY), LOW, SETTINGS)) {
            Runnable secondHalf = ranks.record(() -> {
                ranks.runExperts();
                ranks.combine();
            });
            ranks.load(EXAMPLE);
            queueLayer(ranks);
            ranks.load(EXAMPLE);
            assertThatThrownBy(() -> output(ranks, EXAMPLE)).hasMessageStartingWith("Call combine before fetch");
            assertThatThrownBy(() -> ranks.received(0, Arena.ofAuto())).hasMessageStartingWith("Call dispatch");
            assertThatThrownBy(secondHalf::run).hasMessageStartingWith("Call dispatch");

            ranks.dispatch();
            ranks.putResults(0, Rows.zeros(5, 1));
            assertThatThrownBy(ranks::combine).hasMessageContaining("putResults for every rank");
            ranks.putResults(1, Rows.zeros(5, 1));
            ranks.combine();
            assertThat(output(ranks, EXAMPLE)).isDeepEqualTo(new float[2][3]);

            secondHalf.run();
            assertThat(output(ranks, EXAMPLE)).isDeepEqualTo(new float[][] {{6, 22, 48}, {28, 75, 48}});
        }
    }

    @Test
    void refusesWaitsInAGraphAndConfinedRowsAndSecondThreads() {
        try (GpuRanks ranks = GpuRanks.open(EXAMPLE.shape(Mode.NORMAL), NORMAL, SETTINGS);
                Arena confined = Arena.ofConfined()) {
            assertThatThrownBy(() -> ranks.record(() -> ranks.load(EXAMPLE)))
                    .hasMessageContaining("cannot be recorded");
            assertThatThrownBy(() -> ranks.record(() -> onAnotherThread(ranks::dispatch)))
                    .hasMessageContaining("Another thread is using");

            ranks.load(EXAMPLE);
            ranks.dispatch();
            assertThatThrownBy(() -> ranks.received(0, confined)).hasMessageContaining("confined arena");

            onAnotherThread(() -> ranks.load(EXAMPLE));
            assertThatThrownBy(ranks::dispatch).hasMessageStartingWith("Another thread has loaded");
            ranks.load(EXAMPLE);
            queueLayer(ranks);
            assertThat(output(ranks, EXAMPLE)).isDeepEqualTo(new float[][] {{6, 22, 48}, {28, 75, 48}});
        }
    }

    private static void onAnotherThread(Runnable call) {
        CompletableFuture.runAsync(call, task -> new Thread(task).start()).join();
    }
}
