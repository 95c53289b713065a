package gradus.cuda.ep;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import gradus.core.BadInputException;
import gradus.core.RunFailedException;
import gradus.core.Settings;
import gradus.core.ep.Arrivals;
import gradus.core.ep.Batch;
import gradus.core.ep.Ep;
import gradus.core.ep.EpOptions;
import gradus.core.ep.EpOptions.Mode;
import gradus.core.ep.EpShape;
import gradus.core.ep.Expert;
import gradus.core.ep.Layout;
import gradus.core.ep.Routing;
import gradus.core.ep.RoutingLoad;
import gradus.core.ep.RowFormat;
import gradus.core.ep.Rows;
import gradus.cuda.matmul.Gpus;
import gradus.gpu.DeviceArena;
import gradus.gpu.Gpu;
import gradus.harness.ep.EpCases;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.Arrays;
import java.util.List;
import java.util.stream.LongStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Where a result is not written out, it is held against cuda-simple's, which has other kernels and conforms. */
@Tag("gpu")
class GpuRanksTest {
    private static final Settings SETTINGS = Settings.defaults();
    static final EpOptions NORMAL = EpOptions.defaults().withExpert(new Expert.Scale());
    static final EpOptions LOW = NORMAL.withMode(Mode.LOW_LATENCY);

    /** The tokens 4, 8, 12 and 16, 20, 24, on two ranks of two experts each. */
    static final Batch EXAMPLE = new Batch(
            4,
            List.of(Rows.of(1, 4, 8, 12), Rows.of(1, 16, 20, 24)),
            List.of(
                    Routing.of(2, new int[] {0, 1, 1, 2, 3, -1}, new float[] {.5f, .5f, .25f, .75f, 1, .5f}),
                    Routing.of(2, new int[] {2, 0, 3, 2, -1, 1}, new float[] {.5f, .25f, .75f, .25f, .5f, 1})));

    @BeforeEach
    void needsAGpu() {
        Gpus.first();
    }

    @Test
    void theLayoutIsTheDefinitions() {
        Batch batch = EpCases.ragged(6, 24, 100, 8, 5, 1);
        EpShape shape = batch.shape(Mode.NORMAL);
        try (GpuRanks ranks = GpuRanks.open(shape, NORMAL, SETTINGS)) {
            ranks.load(batch);
            ranks.dispatch();
            for (int source = 0; source < batch.ranks(); source++) {
                Layout right = Layout.of(batch.routings().get(source), shape.placement(), source);
                GpuLayout got = ranks.layout(source);
                assertThat(got.tokens()).isEqualTo(right.tokens());
                assertThat(got.tokensPerNode(3)).isEqualTo(right.tokensPerNode(3));
                for (int expert = 0; expert < batch.experts(); expert++) {
                    assertThat(got.tokensForExpert(expert)).isEqualTo(right.tokensForExpert(expert));
                }
                for (int rank = 0; rank < batch.ranks(); rank++) {
                    assertThat(got.tokensForRank(rank)).isEqualTo(right.tokensForRank(rank));
                    for (int token = 0; token < right.tokens(); token++) {
                        assertThat(got.isTokenInRank(token, rank)).isEqualTo(right.isTokenInRank(token, rank));
                    }
                }
            }
        }
    }

    @Test
    void theExpandedLayoutPadsEachExpertWithZeros() {
        try (GpuRanks ranks = GpuRanks.openExpanded(EXAMPLE.shape(Mode.LOW_LATENCY), NORMAL, SETTINGS, 4)) {
            ranks.load(new Batch(4, EXAMPLE.tokens(), List.of(everyTokenTo(0, 2), everyTokenTo(-1, -1))));
            ranks.dispatch(); // It leaves tokens where the padding will be.
            ranks.load(EXAMPLE);
            ranks.dispatch();

            Arrivals first = ranks.received(0, Arena.ofAuto()), second = ranks.received(1, Arena.ofAuto());
            assertThat(first.rows().toFloats()).containsExactly(4, 16, 0, 0, 4, 8, 24, 0);
            assertThat(first.routing().experts()).containsExactly(0, 0, -1, -1, 1, 1, 1, -1);
            assertThat(first.routing().weights()).containsExactly(.5f, .25f, 0, 0, .5f, .25f, 1, 0);
            assertThat(second.rows().toFloats()).containsExactly(8, 16, 20, 0, 12, 20, 0, 0);
            assertThat(read(ranks.addresses(1).expertCounts(), 2)).containsExactly(3, 2);
            assertThat(read(ranks.addresses(1).firstRows(), 2)).containsExactly(0, 4);
        }
    }

    @ParameterizedTest
    @ValueSource(ints = {1, 7, 128})
    void theExpandedLayoutGivesNormalModesBits(int alignment) {
        Batch batch = EpCases.ragged(3, 120, 70, 300, 11, alignment);
        for (EpOptions options : List.of(
                NORMAL,
                NORMAL.withFormat(RowFormat.FP8).withExpert(new Expert.Ffn(9, 1)),
                NORMAL.withExpert(new Expert.Swiglu(70, 1)))) {
            try (GpuRanks ranks = GpuRanks.openExpanded(batch.shape(Mode.LOW_LATENCY), options, SETTINGS, alignment)) {
                ranks.load(batch);
                queueLayer(ranks);

                assertThat(output(ranks, batch)).isDeepEqualTo(values(Ep.run("cuda-simple", batch, options)));
            }
        }
    }

    /** The driver refuses to record any call that waits for the GPU, so this also shows that none does. */
    @ParameterizedTest
    @EnumSource
    void oneGraphServesEveryBatchAndTheStatisticsAddUp(Mode mode) {
        EpOptions options = NORMAL.withMode(mode).withFormat(RowFormat.FP8_ROUNDED);
        long[] expected = new long[16];
        try (GpuRanks ranks = GpuRanks.open(new EpShape(4, 16, 260, 3, 50, 600), options, SETTINGS)) {
            Runnable layer = ranks.record(() -> queueLayer(ranks));
            assertThat(ranks.rowsPerExpert(0)).containsOnly(0);

            for (int seed = 0; seed < 5; seed++) {
                Batch batch = EpCases.ragged(4, 16, 50, 260, 3, seed);
                ranks.load(batch);
                layer.run();
                layer.run();

                assertThat(output(ranks, batch)).isDeepEqualTo(values(Ep.run("cuda-simple", batch, options)));
                long[] tokens = new RoutingLoad(16, batch.routings(), 260).tokensPerExpert();
                Arrays.setAll(expected, expert -> expected[expert] + 2 * tokens[expert]);
            }
            assertThat(LongStream.range(0, 4)
                            .flatMap(rank -> LongStream.of(ranks.rowsPerExpert((int) rank)))
                            .toArray())
                    .isEqualTo(expected);
        }
    }

    @Test
    void combineReadsResultsWhereTheCallersExpertsLeftThem() {
        try (GpuRanks ranks = GpuRanks.open(EXAMPLE.shape(Mode.LOW_LATENCY), LOW, SETTINGS)) {
            ranks.load(EXAMPLE);
            ranks.dispatch();
            ranks.putResults(0, Rows.of(1, 4, 16, 8, 16, 48));
            // Rank 1's experts are the identity, written on the device.
            GpuRanks.Addresses second = ranks.addresses(1);
            try (DeviceArena own = new DeviceArena(Gpu.of(SETTINGS), SETTINGS.timeout())) {
                own.stream().copy(second.received(), second.results(), 5 * RowFormat.BF16.pitch(1));
                own.stream().await("copying", SETTINGS.timeout());
            }
            ranks.combine();

            assertThat(output(ranks, EXAMPLE)).isDeepEqualTo(new float[][] {{6, 10, 12}, {12, 20, 48}});
            assertThat(ranks.stream()).isNotZero();
            assertThatThrownBy(() -> ranks.putResults(0, Rows.zeros(4, 1))).hasMessageContaining("received 5 rows");
        }
    }

    @Test
    void newTokensFollowTheLastRoutes() {
        try (GpuRanks ranks = GpuRanks.open(EXAMPLE.shape(Mode.NORMAL), NORMAL, SETTINGS)) {
            ranks.load(EXAMPLE);
            ranks.dispatch();
            ranks.load(new Batch(4, EXAMPLE.tokens().reversed(), List.of(everyTokenTo(-1, -1), everyTokenTo(-1, -1))));
            ranks.dispatchAgain();

            assertThat(ranks.received(0, Arena.ofAuto()).rows().toFloats()).containsExactly(16, 20, 4, 12);
        }
    }

    @Test
    void aRoutingMadeOnTheDeviceCannotOverrunARank() {
        try (GpuRanks ranks = GpuRanks.open(EXAMPLE.shape(Mode.LOW_LATENCY), LOW, SETTINGS)) {
            ranks.load(EXAMPLE);
            write(ranks.addresses(0).ids(), 0, 1, 0, 1, 0, 1);
            write(ranks.addresses(1).ids(), 0, 0, 4, -2, 1, Integer.MAX_VALUE);
            queueLayer(ranks);

            assertThatThrownBy(ranks::await)
                    .isInstanceOf(RunFailedException.class)
                    .hasMessageStartingWith("Rank 0 was sent 8 rows");

            ranks.load(EXAMPLE);
            queueLayer(ranks);
            assertThat(output(ranks, EXAMPLE)).isDeepEqualTo(new float[][] {{6, 22, 48}, {28, 75, 48}});
        }
    }

    @Test
    void refusesWhatDoesNotMatchAndUseAfterClose() {
        EpShape shape = EXAMPLE.shape(Mode.NORMAL);
        assertThatThrownBy(() -> GpuRanks.openExpanded(shape, LOW, SETTINGS, 1)).isInstanceOf(BadInputException.class);
        GpuRanks ranks = GpuRanks.open(shape, NORMAL, SETTINGS);
        try (ranks) {
            assertThatThrownBy(() -> ranks.load(EpCases.ragged(2, 4, 3, 2, 2, 1)))
                    .isInstanceOf(BadInputException.class);
            ranks.load(EXAMPLE);
            assertThatThrownBy(() -> ranks.fetch(List.of(Rows.zeros(9, 1), Rows.zeros(3, 1))))
                    .hasMessageContaining("[3, 3] rows");
        }
        assertThatThrownBy(ranks::dispatch).hasMessageContaining("closed");
    }

    private static Routing everyTokenTo(int first, int second) {
        return Routing.of(2, new int[] {first, second, first, second, first, second}, new float[6]);
    }

    static void queueLayer(GpuRanks ranks) {
        ranks.dispatch();
        ranks.runExperts();
        ranks.combine();
    }

    static float[][] output(GpuRanks ranks, Batch batch) {
        List<Rows> out = batch.allocateOutput(Arena.ofAuto());
        ranks.fetch(out);
        return values(out);
    }

    private static float[][] values(List<Rows> byRank) {
        return byRank.stream().map(Rows::toFloats).toArray(float[][]::new);
    }

    private static int[] read(long address, int count) {
        int[] values = new int[count];
        try (DeviceArena arena = new DeviceArena(Gpu.of(SETTINGS), SETTINGS.timeout())) {
            arena.transfer(transfers -> transfers.download(address, MemorySegment.ofArray(values)));
        }
        return values;
    }

    private static void write(long address, int... values) {
        try (DeviceArena arena = new DeviceArena(Gpu.of(SETTINGS), SETTINGS.timeout())) {
            arena.transfer(transfers -> transfers.upload(MemorySegment.ofArray(values), address));
        }
    }
}
