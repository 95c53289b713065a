package gradus.mpi.ep;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import gradus.core.BadInputException;
import gradus.core.Settings;
import gradus.core.Variant;
import gradus.core.ep.Batch;
import gradus.core.ep.Ep;
import gradus.core.ep.EpJob;
import gradus.core.ep.EpOptions;
import gradus.core.ep.EpOptions.Mode;
import gradus.core.ep.Expert;
import gradus.core.ep.Routing;
import gradus.core.ep.Rows;
import gradus.core.ep.inputs.Router;
import gradus.core.ep.inputs.SeededBatch;
import gradus.core.ep.layer.Links;
import gradus.core.ep.layer.Links.Bytes;
import gradus.harness.WrongResultException;
import gradus.harness.ep.EpCases;
import gradus.harness.ep.EpConformance;
import gradus.harness.ep.EpRig;
import gradus.ranks.launch.RankPool;
import java.lang.foreign.Arena;
import java.lang.reflect.Proxy;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The rungs over MPI, on ranks that are threads. EpTransportsTest takes them over the other transports. */
@Tag("gpu")
class MpiEpTest {
    private static final Settings THREADS = Settings.defaults().withTransport("threads");
    private static final EpOptions IN_PAIRS = EpOptions.defaults().withRanksPerNode(2);

    @AfterAll
    static void endIdleRanks() {
        RankPool.dismissAll();
    }

    /** The flat path's crowds are left to {@code gradus verify}: on two cores they take as long as all the rest. */
    @Test
    @Tag("slow")
    void conformsWithUpToTwentyNodesOfEightRanks() {
        List<EpCases.Case> cases = EpCases.all().stream()
                .filter(test -> test.batch().ranks() < 100
                        || test.options().ranksPerNode().isPresent())
                .toList();
        assertThat(cases).extracting(test -> test.batch().ranks()).contains(18 * 8, 20 * 8);
        cases.forEach(test -> EpConformance.check(new MpiEp(), test.batch(), test.options(), THREADS));
    }

    @Test
    void conformsOnGpus() {
        Optional<String> obstacle = new MpiGpuEp().obstacle(THREADS);
        assumeTrue(obstacle.isEmpty(), obstacle.orElse(""));
        EpConformance.assertPasses(new MpiGpuEp(), THREADS);
    }

    @ParameterizedTest
    @CsvSource({"NORMAL, 2", "NORMAL, 3", "LOW_LATENCY, 2", "LOW_LATENCY, 3"})
    void nodesNeedNotBeAsManyAsTheirRanks(Mode mode, int perNode) {
        EpOptions options =
                EpOptions.defaults().withMode(mode).withRanksPerNode(perNode).withExpert(new Expert.Scale());
        EpConformance.check(new MpiEp(), EpCases.ragged(6, 18, 20, 9, 6, perNode), options, THREADS);
    }

    /** A row fills a message, so the ranks send for 0 to 5 rounds, and receive for as many or as few. */
    @Test
    void ranksMayNeedDifferentNumbersOfChunks() {
        int hidden = (1 << 18) + 1;
        List<Routing> routings = Stream.of(new int[] {1, 1, 0, 1, 1, 1}, new int[0], new int[] {0, 1, 2})
                .map(ids -> Routing.of(1, ids, new float[ids.length]))
                .toList();
        List<Rows> tokens = routings.stream()
                .map(routing -> Rows.zeros(routing.tokens(), hidden))
                .toList();
        for (int rank = 0; rank < tokens.size(); rank++) {
            for (int token = 0; token < tokens.get(rank).count(); token++) {
                tokens.get(rank).set(token, hidden - 1, 10 * rank + token + 1);
            }
        }
        Batch batch = new Batch(3, tokens, routings);
        try (EpJob job = prepare(batch, EpOptions.defaults())) {
            job.load(batch, batch.allocateOutput(Arena.ofAuto()));
            job.dispatch();
            Rows got = job.received(1).rows();
            assertThat(IntStream.range(0, got.count()).map(row -> (int) got.get(row, hidden - 1)))
                    .containsExactly(1, 2, 4, 5, 6, 22);
        }
    }

    /** 1 + 2⁻⁸ is a tie, which rounds back to 1. So the two small terms count only if they meet before a rounding. */
    @Test
    void aNodesSumIsRounded() {
        Batch batch = oneToken(1, new int[] {0, 1, 2}, 1, 0x1p-8f, 0x1p-8f);
        assertThat(output(batch, EpOptions.defaults())).isEqualTo(1 + 0x1p-7f);
        assertThat(output(batch, IN_PAIRS)).isEqualTo(1);
    }

    /** Rank 0 sends a row of 64 bytes, with 16 of labels, to both ranks of the other node. */
    @Test
    void countsTheBytesOnEachKindOfLink() {
        Batch batch = oneToken(32, new int[] {2, 3}, 1, 1);
        try (EpJob job = prepare(batch, IN_PAIRS)) {
            job.run(batch, batch.allocateOutput(Arena.ofAuto()));
            Links links = Links.of(job).orElseThrow();
            // Each rank also tells a count of 4 bytes to each of its peers, and each node pools 96 bytes of counts.
            assertThat(links.linkBytes()).isEqualTo(new Bytes(80 + 4 * 4, 80 + 2 * 96, 64, 64));
            assertThat(links.flatLinkBytes()).isEqualTo(new Bytes(2 * 80 + 8 * 4, 4 * 4, 2 * 64, 0));
        }
    }

    @Test
    void logFmtSendsTenBitsAChannel() {
        Batch batch = new SeededBatch(2, 2, 1, 1024, 2, Router.UNIFORM, 1).load(Arena.ofAuto());
        try (EpJob job =
                prepare(batch, EpOptions.defaults().withMode(Mode.LOW_LATENCY).withLogFmt(true))) {
            job.run(batch, batch.allocateOutput(Arena.ofAuto()));
            // With its length, and the ranges of its 8 groups.
            assertThat(Links.of(job).orElseThrow().linkBytes().combineNode()).isEqualTo(2 * (1280 + 4 + 8 * 4));
        }
    }

    @ParameterizedTest
    @CsvSource({"NORMAL, false, 1.03", "LOW_LATENCY, false, 1.03", "LOW_LATENCY, true, 1.12"})
    void theToleranceOfTwoHopsCanFail(Mode mode, boolean logFmt, float factor) {
        Batch batch = new SeededBatch(4, 8, 3, 256, 3, Router.UNIFORM, 1).load(Arena.ofAuto());
        EpOptions options = IN_PAIRS.withMode(mode).withLogFmt(logFmt);
        try (EpJob job = prepare(batch, options)) {
            verify(scaled(job, Links.Counter.class, 1), batch, options);
            assertThatThrownBy(() -> verify(scaled(job, Links.Counter.class, factor), batch, options))
                    .isInstanceOf(WrongResultException.class)
                    .hasMessageContaining("within");
        }
    }

    @Test
    void aVariantWithNoNetworkGetsNoTolerance() {
        Batch batch = oneToken(1, new int[] {0, 1, 2}, 1, 0x1p-8f, 0x1p-8f);
        try (EpJob job = prepare(batch, IN_PAIRS)) {
            assertThatThrownBy(() -> verify(scaled(job, EpJob.class, 1), batch, IN_PAIRS))
                    .hasMessageEndingWith("1.0 in channel 0, not 1.0078125");
        }
    }

    @Test
    void refusesNodesThatDoNotDivideTheRanks() {
        assertThatThrownBy(() -> prepare(oneToken(1, new int[1], 1), IN_PAIRS.withRanksPerNode(3)))
                .isInstanceOf(BadInputException.class)
                .hasMessageContaining("4 ranks do not make whole nodes of 3");
    }

    /** Four ranks with an expert each. Only rank 0 has a token, which is all ones. */
    private static Batch oneToken(int hidden, int[] experts, float... weights) {
        float[] ones = new float[hidden];
        Arrays.fill(ones, 1);
        Rows none = Rows.zeros(0, hidden);
        Routing nowhere = Routing.of(experts.length, new int[0], new float[0]);
        return new Batch(
                4,
                List.of(Rows.of(hidden, ones), none, none, none),
                List.of(Routing.of(experts.length, experts, weights), nowhere, nowhere, nowhere));
    }

    private static EpJob prepare(Batch batch, EpOptions options) {
        return Ep.prepare("mpi", batch.shape(options.mode()), options, THREADS);
    }

    private static float output(Batch batch, EpOptions options) {
        try (EpJob job = prepare(batch, options)) {
            List<Rows> out = batch.allocateOutput(Arena.ofAuto());
            job.run(batch, out);
            return out.getFirst().get(0, 0);
        }
    }

    private static void verify(EpJob job, Batch batch, EpOptions options) {
        new EpRig(job, Variant.Role.RUNG, batch, options, Arena.ofAuto()).verify();
    }

    /** The same job as the given type, with one token's output multiplied. */
    private static EpJob scaled(EpJob job, Class<? extends EpJob> type, float factor) {
        List<Rows> out = new ArrayList<>();
        return type.cast(Proxy.newProxyInstance(
                type.getClassLoader(), new Class<?>[] {type}, (_, method, arguments) -> {
                    Object result = method.invoke(job, arguments);
                    if (method.getName().equals("load")) {
                        out.add((Rows) ((List<?>) arguments[1]).getFirst());
                    } else if (method.getName().equals("fetch")) {
                        Rows rows = out.getLast();
                        IntStream.range(0, rows.hidden()).forEach(i -> rows.set(0, i, factor * rows.get(0, i)));
                    }
                    return result;
                }));
    }
}
