package gradus.labs;

import static gradus.labs.Explanation.text;

import gradus.core.Settings;
import gradus.core.ep.Batch;
import gradus.core.ep.Ep;
import gradus.core.ep.EpOptions;
import gradus.core.ep.EpShape;
import gradus.core.ep.Expert;
import gradus.core.ep.Routing;
import gradus.core.ep.RoutingLoad;
import gradus.core.ep.Rows;
import gradus.core.ep.inputs.Router;
import gradus.core.ep.inputs.SeededBatch;
import gradus.core.ep.layer.EpRank;
import gradus.core.matmul.Matmul;
import gradus.epcomm.EpGroup;
import gradus.harness.results.Estimate;
import gradus.labs.Picture.Bar;
import gradus.labs.Picture.Bars;
import gradus.labs.Schedule.Runs;
import gradus.threads.ep.BufferRank;
import gradus.threads.ep.ThreadsEp;
import gradus.threads.team.Team;
import java.lang.foreign.Arena;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.IntStream;
import java.util.stream.LongStream;

/**
 * A whole mixture-of-experts layer, as the {@code threads} rung runs it, with one expert for each token. The experts
 * are first chosen evenly, and then three tokens in four go to expert 0. Last comes the cure: each rank gets one spare
 * expert, and the hot one is replicated.
 *
 * <p>{@code ./gradus lab hot-expert}
 */
final class HotExpert implements Lab<HotExpert.Measured> {
    static final String EXPERTS = "experts";
    static final String MOVING = "dispatch and combine, waits included";

    private static final int LOCAL_EXPERTS = 2;
    private static final int HIDDEN = 256;
    private static final int INNER = 512;
    private static final int MOST_TOKENS = 512;

    /** Dispatch is fully compiled only after hundreds of calls, which a small batch gets through sooner. */
    private static final int WARM_UP_TOKENS = 32;

    /** A short budget gets a smaller batch, since the first rounds run before all the code is compiled. */
    private static final int TOKENS_PER_BUDGET_SECOND = 500;

    /** {@code load} is the tokens that each rank receives. */
    record Routed(List<Long> load, Runs runs) {
        double imbalance() {
            return RoutingLoad.imbalance(
                    load.stream().mapToLong(tokens -> tokens).toArray());
        }
    }

    record Measured(LabThreads threads, Routed uniform, Routed hot, Routed balanced) {}

    @Override
    public Card card() {
        return new Card(
                "hot-expert",
                Level.ADVANCED,
                "one popular expert",
                "In a language model, a token is a piece of text, held as a row of numbers. An expert is"
                        + " a small network that works on such rows. The experts are spread over ranks, which are"
                        + " the program's processes. Dispatch sends each token to its expert's rank, and combine"
                        + " brings the result back.\nNow let three tokens in four choose expert 0. The total work is"
                        + " the same. Does it take longer, and for which ranks?",
                List.of(
                        "A rank cannot finish until the results of all its tokens have come back. Every rank has"
                                + " tokens at the hot expert, so all wait for the one rank that holds it. A profiler would"
                                + " blame the network, but the extra time is waiting.",
                        "Idle ranks cannot steal this work, since they lack the expert's weights. So servers keep"
                                + " replicas of hot experts on several ranks, and deal the tokens among them. 'gradus ep"
                                + " --spare-experts N' does that."));
    }

    @Override
    public Optional<String> obstacle(Settings settings) {
        return Ep.variant("threads").obstacle(settings);
    }

    @Override
    public Measured measure(Setup setup) {
        // Now, while the compiler can have a core: waiting ranks keep them all busy.
        Matmul.variant("simd-packed").warmUp(setup.settings());
        int ranks = setup.settings().threads();
        int tokens = Math.clamp((long) (TOKENS_PER_BUDGET_SECOND * setup.seconds()), 8, MOST_TOKENS);
        EpOptions options = EpOptions.defaults().withExpert(new Expert.Ffn(INNER, setup.seed()));
        try (Arena arena = Arena.ofShared();
                Team team = new Team(ranks)) {
            Batch small = batch(ranks, Math.min(tokens, WARM_UP_TOKENS), setup, arena),
                    uniform = batch(ranks, tokens, setup, arena);
            Batch hot = new Batch(
                    uniform.experts(),
                    uniform.tokens(),
                    uniform.routings().stream().map(HotExpert::heat).toList());
            Batch balanced = hot.withSpareExperts(ranks);
            List<Rows> smallOut = small.allocateOutput(arena), out = uniform.allocateOutput(arena);
            try (Layer plain = Layer.open(uniform, options, setup, arena);
                    Layer replicated = Layer.open(balanced, options, setup, arena)) {
                Rounds.run(0.25 * setup.seconds(), List.of(small), batch -> plain.run(team, batch, smallOut));
                Map<Batch, List<Schedule>> runs = Rounds.run(
                        0.75 * setup.seconds(),
                        List.of(uniform, hot, balanced),
                        batch -> (batch.replicas().isNone() ? plain : replicated).run(team, batch, out));
                return new Measured(setup.threads(), routed(uniform, runs), routed(hot, runs), routed(balanced, runs));
            }
        }
    }

    /** The ranks of the {@code threads} rung, with a batch's experts and room for all of its tokens on any one rank. */
    private record Layer(EpGroup group, List<EpRank> ranks) implements AutoCloseable {
        static Layer open(Batch batch, EpOptions options, Setup setup, Arena arena) {
            int tokens = batch.tokens().getFirst().count();
            EpShape shape = new EpShape(
                    batch.ranks(), batch.experts(), HIDDEN, 1, tokens, batch.ranks() * tokens, batch.replicas());
            EpGroup group = EpGroup.create(
                    BufferRank.config(shape, options, setup.settings().timeout()));
            return new Layer(
                    group,
                    IntStream.range(0, batch.ranks())
                            .mapToObj(rank -> ThreadsEp.rank(group.buffer(rank), shape, options, arena))
                            .toList());
        }

        Schedule run(Team team, Batch batch, List<Rows> out) {
            return Schedule.of(team, "rank", (log, number) -> {
                EpRank rank = ranks.get(number);
                rank.load(batch.tokens().get(number), batch.routings().get(number), out.get(number));
                log.during(MOVING, rank::dispatch);
                log.during(EXPERTS, rank::runExperts);
                log.during(MOVING, rank::combine);
            });
        }

        @Override
        public void close() {
            group.close();
        }
    }

    private static Batch batch(int ranks, int tokens, Setup setup, Arena arena) {
        return new SeededBatch(ranks, ranks * LOCAL_EXPERTS, tokens, HIDDEN, 1, Router.UNIFORM, setup.seed())
                .load(arena);
    }

    /** Sends three tokens in four to expert 0. */
    private static Routing heat(Routing routing) {
        int[] experts = routing.experts();
        Arrays.setAll(experts, token -> token % 4 == 0 ? experts[token] : 0);
        return Routing.of(1, experts, routing.weights());
    }

    private static Routed routed(Batch batch, Map<Batch, List<Schedule>> runs) {
        long[] tokens = new RoutingLoad(batch.experts(), batch.routings(), HIDDEN).rowsPerRank(EpOptions.Mode.NORMAL);
        return new Routed(LongStream.of(tokens).boxed().toList(), Runs.of(Rounds.of(runs, batch)));
    }

    @Override
    public List<Picture> draw(Measured measured) {
        List<Bar> load = IntStream.range(0, measured.threads.count())
                .mapToObj(rank -> new Bar(
                        "rank " + rank,
                        measured.hot.load.get(rank).doubleValue(),
                        text(
                                "uniform: %,d; replicated: %,d",
                                measured.uniform.load.get(rank), measured.balanced.load.get(rank))))
                .toList();
        List<String> activities = List.of(EXPERTS, MOVING);
        return List.of(
                Picture.measured("Tokens received when expert 0 is hot", new Bars(load)),
                measured.uniform.runs.draw("A layer with uniform routing", measured.hot.runs, activities),
                measured.hot.runs.draw("A layer with a hot expert", measured.uniform.runs, activities),
                measured.balanced.runs.draw(
                        "The same tokens, with the hot expert replicated", measured.hot.runs, activities));
    }

    @Override
    public Explanation explain(Measured measured) {
        Estimate uniform = measured.uniform.runs.millis(), hot = measured.hot.runs.millis();
        String seen =
                text("The layer took %.1f ms, against %.1f ms with uniform routing.", hot.median(), uniform.median());
        Estimate balanced = measured.balanced.runs.millis();
        Explanation verdict = measured.threads.compare(seen, hot, uniform);
        if (verdict.shown()) {
            verdict = verdict.and(text(
                    "That is %.1f times as long. The ranks spent %.0f%% of their time in dispatch and combine, up from %.0f%%.",
                    hot.over(uniform),
                    100 * measured.hot.runs.typical().shareOf(MOVING),
                    100 * measured.uniform.runs.typical().shareOf(MOVING)));
        }
        return verdict.and(text(
                "Rank 0 got %.1f times the mean load. With one spare expert on each rank, the busiest had %.2f times the"
                        + " mean. The layer then took %.1f ms, and was %.1f times as fast%s.",
                measured.hot.imbalance(),
                measured.balanced.imbalance(),
                balanced.median(),
                hot.over(balanced),
                hot.isClearlyAbove(balanced) ? "" : ": within the noise, not clearly faster"));
    }
}
