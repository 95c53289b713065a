package gradus.mpi.ep;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assumptions.abort;
import static org.junit.jupiter.api.Assumptions.assumeTrue;
import static org.junit.jupiter.params.provider.Arguments.argumentSet;

import gradus.core.BadInputException;
import gradus.core.GpuFeature;
import gradus.core.RunFailedException;
import gradus.core.Settings;
import gradus.core.ep.Batch;
import gradus.core.ep.EpJob;
import gradus.core.ep.EpOptions;
import gradus.core.ep.EpOptions.Mode;
import gradus.core.ep.EpShape;
import gradus.core.ep.RowFormat;
import gradus.core.ep.layer.Step;
import gradus.gpu.Gpu;
import gradus.harness.ep.EpCases;
import gradus.harness.ep.EpConformance;
import java.lang.foreign.Arena;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

class MultiGpuEpTest {
    private static final MultiGpuEp VARIANT = new MultiGpuEp();
    private static final Settings ONE_CARD = Settings.defaults().withDevices(List.of(0, 0, 0));
    private static final Settings STAGED = ONE_CARD.without(GpuFeature.PEER_ACCESS);
    private static final EpOptions NORMAL = EpOptions.defaults();
    private static final Batch BATCH = EpCases.ragged(3, 6, 40, 100, 3, 1);

    @BeforeEach
    void needsAGpu() {
        VARIANT.obstacle(ONE_CARD).ifPresent(obstacle -> abort(obstacle));
    }

    static List<Arguments> paths() {
        return List.of(
                argumentSet("peer writes", ONE_CARD),
                argumentSet("staged", STAGED),
                argumentSet(
                        "on two multiprocessors",
                        ONE_CARD.withMultiprocessors(2).without(GpuFeature.BULK_COPY)));
    }

    @ParameterizedTest
    @MethodSource("paths")
    void conforms(Settings settings) {
        EpConformance.assertPasses(VARIANT, settings);
    }

    @Test
    void conformsAcrossRealGpus() {
        assumeTrue(Gpu.count(Settings.defaults()) > 1, "this machine has one GPU");
        EpConformance.assertPasses(VARIANT, Settings.defaults());
    }

    /** One rank has so much more to send that the others would read its rows too early, if they did not wait. */
    @ParameterizedTest
    @MethodSource("paths")
    void fastRanksWaitForSlowOnes(Settings settings) {
        Batch batch = EpCases.ragged(4, 8, 400, 4100, 3, 5);
        EpConformance.check(VARIANT, batch, NORMAL, settings);
        EpConformance.check(
                VARIANT,
                batch,
                NORMAL.withMode(Mode.LOW_LATENCY).withFormat(RowFormat.FP8).withLogFmt(true),
                settings);
    }

    @Test
    void saysWhichPathItTakes() {
        try (EpJob direct = loaded(ONE_CARD);
                EpJob staged = loaded(STAGED)) {
            assertThat(direct.detail().orElseThrow()).contains("3 streams", "peer writes");
            assertThat(staged.detail().orElseThrow()).contains("3 ranks staged");
        }
    }

    @ParameterizedTest
    @MethodSource("paths")
    void aSilentRankIsNamedAndTheCardIsFreed(Settings settings) {
        Settings impatient = settings.withTimeout(Duration.ofMillis(300));
        try (MultiGpuEp.Job job = loaded(impatient)) {
            assertThatThrownBy(() -> job.take(Step.DISPATCH, 0, 2))
                    .isInstanceOf(RunFailedException.class)
                    .hasMessageMatching("Rank [02] waited 0.3 s for rank 1's counts in dispatch.*");
            assertThat(job.detail().orElseThrow()).contains("of the waiting was for rank 1");
            assertThatThrownBy(job::dispatch).hasMessageContaining("rank 1's counts");
        }
        try (MultiGpuEp.Job job = loaded(impatient)) {
            job.dispatch();
            job.runExperts();
            assertThatThrownBy(() -> job.take(Step.COMBINE, 0, 1)).hasMessageContaining("rank 2's results in combine");
        }
        EpConformance.check(VARIANT, BATCH, NORMAL, settings);
    }

    @Test
    void refusesRanksThatOnlyTogetherAreTooLarge() {
        EpShape shape = new EpShape(512, 512, 7168, 8, 4096, 32768);

        assertThatThrownBy(() -> VARIANT.prepare(shape, NORMAL, ONE_CARD))
                .isInstanceOf(BadInputException.class)
                .hasMessageContaining("GPU 0 has");
        assertThat(VARIANT.memoryBytes(shape, NORMAL, STAGED))
                .isGreaterThan(512 * VARIANT.memoryBytes(shape, NORMAL, ONE_CARD));
    }

    private static MultiGpuEp.Job loaded(Settings settings) {
        MultiGpuEp.Job job = (MultiGpuEp.Job) VARIANT.prepare(BATCH.shape(Mode.NORMAL), NORMAL, settings);
        job.load(BATCH, BATCH.allocateOutput(Arena.ofAuto()));
        return job;
    }
}
