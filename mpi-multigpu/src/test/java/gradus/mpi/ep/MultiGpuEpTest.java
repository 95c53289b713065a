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
import gradus.core.ep.Ep;
import gradus.core.ep.EpJob;
import gradus.core.ep.EpOptions;
import gradus.core.ep.EpOptions.Mode;
import gradus.core.ep.EpShape;
import gradus.core.ep.Expert;
import gradus.core.ep.RowFormat;
import gradus.core.ep.Rows;
import gradus.core.ep.layer.Step;
import gradus.gpu.Gpu;
import gradus.harness.ep.EpCases;
import gradus.harness.ep.EpConformance;
import java.lang.foreign.Arena;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

@Tag("gpu")
class MultiGpuEpTest {
    private static final MultiGpuEp VARIANT = new MultiGpuEp();
    private static final Settings ONE_CARD = Settings.defaults().withDevices(List.of(0, 0, 0));
    private static final Settings STAGED = ONE_CARD.without(GpuFeature.PEER_ACCESS);
    private static final EpOptions NORMAL = EpOptions.defaults();
    private static final EpOptions LOW = NORMAL.withMode(Mode.LOW_LATENCY);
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
    @Tag("two-gpus")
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

    /** More slots than a warp has lanes, more slots than a rank has experts, and more experts than a block lists. */
    @ParameterizedTest
    @MethodSource("paths")
    void reservedRowsServeAnyShape(Settings settings) {
        for (Batch batch : List.of(EpCases.ragged(4, 80, 9, 70, 41, 1), EpCases.ragged(3, 4500, 70, 9, 5, 2))) {
            EpConformance.check(VARIANT, batch, LOW.withExpert(new Expert.Scale()), settings);
        }
        EpConformance.check(
                VARIANT, BATCH, LOW.withFormat(RowFormat.FP8).withExpert(new Expert.Swiglu(70, 1)), settings);
    }

    @Test
    void reservedRowsKeepNothingOfAnEarlierBatch() {
        EpOptions options = LOW.withExpert(new Expert.Scale());
        try (EpJob job = VARIANT.prepare(new EpShape(3, 6, 100, 3, 40, 240), options, ONE_CARD)) {
            for (int seed = 0; seed < 6; seed++) {
                Batch batch = EpCases.ragged(3, 6, 40, 100, 3, seed);
                List<Rows> out = batch.allocateOutput(Arena.ofAuto()), right = Ep.run("cuda-simple", batch, options);
                job.run(batch, out);
                for (int rank = 0; rank < 3; rank++) {
                    assertThat(out.get(rank).toFloats())
                            .isEqualTo(right.get(rank).toFloats());
                }
            }
        }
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
            assertThatThrownBy(() -> takeWithout(1, Step.DISPATCH, job, impatient))
                    .isInstanceOf(RunFailedException.class)
                    .hasMessageMatching("Rank [02] waited 0.3 s for rank 1's counts in dispatch.*");
            assertThat(job.detail().orElseThrow()).contains("of the waiting was for rank 1");
            assertThatThrownBy(job::dispatch).hasMessageContaining("rank 1's counts");
        }
        try (MultiGpuEp.Job job = loaded(impatient)) {
            job.dispatch();
            job.runExperts();
            assertThatThrownBy(() -> takeWithout(2, Step.COMBINE, job, impatient))
                    .hasMessageContaining("rank 2's results in combine");
        }
        try (MultiGpuEp.Job job = loaded(impatient, LOW)) { // The first thing that it waits for is the data.
            assertThatThrownBy(() -> takeWithout(1, Step.DISPATCH, job, impatient))
                    .hasMessageContaining("rank 1's rows in dispatch");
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

    private static void takeWithout(int silent, Step step, MultiGpuEp.Job job, Settings settings) {
        job.peers
                .record(rank -> {
                    List<Runnable> phases = MultiGpuEp.phases(step, rank, settings);
                    return rank.buffers().firstRank() == silent ? Collections.nCopies(phases.size(), () -> {}) : phases;
                })
                .run();
        job.peers.await("in a step");
    }

    private static MultiGpuEp.Job loaded(Settings settings) {
        return loaded(settings, NORMAL);
    }

    private static MultiGpuEp.Job loaded(Settings settings, EpOptions options) {
        MultiGpuEp.Job job = (MultiGpuEp.Job) VARIANT.prepare(BATCH.shape(options.mode()), options, settings);
        job.load(BATCH, BATCH.allocateOutput(Arena.ofAuto()));
        return job;
    }
}
