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
import gradus.core.ep.layer.Step;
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
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.IntStream;
import java.util.stream.LongStream;

/**
 * A whole mixture-of-experts layer, as the {@code threads} rung runs it, with one expert for each token. The
 * experts are first chosen evenly, and then three tokens in four go to expert 0.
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
            return Collections.max(load)
                    / load.stream().mapToLong(tokens -> tokens).average().orElseThrow();
        }
    }

    record Measured(Crew crew, Routed uniform, Routed hot) {}

    @Override
    public String name() {
        return "hot-expert";
    }

    @Override
    public String topic() {
        return "one popular expert holds up every rank";
    }

    @Override
    public String question() {
        return "Each token visits one expert, and the experts are spread over the ranks. Now let three tokens in four"
                + " choose expert 0. The total work is the same. Does the layer take longer, and for which ranks?";
    }

    @Override
    public Optional<String> obstacle(Settings settings) {
        return Ep.variant("threads").obstacle(settings);
    }

    @Override
    public Measured measure(Setup setup) {
        // Now, while the compiler can have a core: waiting ranks keep them all busy.
        Matmul.variant("simd-packed").warmUp(setup.settings());
        int ranks = setup.crew().threads();
        int tokens = Math.clamp((long) (TOKENS_PER_BUDGET_SECOND * setup.seconds()), 8, MOST_TOKENS);
        EpShape shape = new EpShape(ranks, ranks * LOCAL_EXPERTS, HIDDEN, 1, tokens, ranks * tokens);
        EpOptions options = EpOptions.defaults().withExpert(new Expert.Ffn(INNER, setup.seed()));
        try (Arena arena = Arena.ofShared();
                EpGroup group = EpGroup.create(
                        BufferRank.config(shape, options, setup.settings().timeout()));
                Team team = new Team(ranks)) {
            List<EpRank> layers = IntStream.range(0, ranks)
                    .mapToObj(rank -> ThreadsEp.rank(group.buffer(rank), shape, options, arena))
                    .toList();
            Batch small = batch(shape, Math.min(tokens, WARM_UP_TOKENS), setup, arena);
            List<Rows> smallOut = small.allocateOutput(arena);
            Rounds.run(0.3 * setup.seconds(), List.of(small), batch -> run(team, layers, batch, smallOut));

            Batch uniform = batch(shape, tokens, setup, arena);
            Batch hot = new Batch(
                    shape.experts(),
                    uniform.tokens(),
                    uniform.routings().stream().map(HotExpert::heat).toList());
            List<Rows> out = uniform.allocateOutput(arena);
            Map<Batch, List<Schedule>> runs =
                    Rounds.run(0.7 * setup.seconds(), List.of(uniform, hot), batch -> run(team, layers, batch, out));
            return new Measured(setup.crew(), routed(uniform, runs), routed(hot, runs));
        }
    }

    private static Batch batch(EpShape shape, int tokens, Setup setup, Arena arena) {
        return new SeededBatch(shape.ranks(), shape.experts(), tokens, HIDDEN, 1, Router.UNIFORM, setup.seed())
                .load(arena);
    }

    /** Sends three tokens in four to expert 0. */
    private static Routing heat(Routing routing) {
        int[] experts = routing.experts();
        Arrays.setAll(experts, token -> token % 4 == 0 ? experts[token] : 0);
        return Routing.of(1, experts, routing.weights());
    }

    private static Schedule run(Team team, List<EpRank> layers, Batch batch, List<Rows> out) {
        return Schedule.of(team, "rank", (log, rank) -> {
            layers.get(rank).load(batch.tokens().get(rank), batch.routings().get(rank), out.get(rank));
            for (Step step : List.of(Step.DISPATCH, Step.EXPERTS, Step.COMBINE)) {
                log.during(step == Step.EXPERTS ? EXPERTS : MOVING, () -> step.takeOn(layers.get(rank)));
            }
        });
    }

    private static Routed routed(Batch batch, Map<Batch, List<Schedule>> runs) {
        long[] tokens = new RoutingLoad(batch.experts(), batch.routings(), HIDDEN).rowsPerRank(EpOptions.Mode.NORMAL);
        return new Routed(LongStream.of(tokens).boxed().toList(), Runs.of(Rounds.of(runs, batch)));
    }

    @Override
    public List<Picture> draw(Measured measured) {
        List<Bar> load = IntStream.range(0, measured.crew.threads())
                .mapToObj(rank -> new Bar(
                        "rank " + rank,
                        measured.hot.load.get(rank).doubleValue(),
                        text("uniform: %,d", measured.uniform.load.get(rank))))
                .toList();
        List<String> activities = List.of(EXPERTS, MOVING);
        return List.of(
                Picture.measured("Tokens received when expert 0 is hot", new Bars(load)),
                measured.uniform.runs.draw("A layer with uniform routing", measured.hot.runs, activities),
                measured.hot.runs.draw("A layer with a hot expert", measured.uniform.runs, activities));
    }

    @Override
    public Explanation explain(Measured measured) {
        Estimate uniform = measured.uniform.runs.millis(), hot = measured.hot.runs.millis();
        String seen = text(
                "Rank 0 got %.1f times the mean load. The layer took %.1f ms, against %.1f ms with uniform routing.",
                measured.hot.imbalance(), hot.median(), uniform.median());
        if (!measured.crew.isParallel() || !hot.isClearlyAbove(uniform)) {
            return Explanation.notShown(seen, measured.crew.excuse());
        }
        return Explanation.shown(
                text(
                        "%s That is %.1f times as long, for every rank: each has tokens at expert 0, and cannot finish"
                                + " its combine without them.",
                        seen, hot.over(uniform)),
                text(
                        "The ranks spent %.0f%% of their time in dispatch and combine, up from %.0f%%. A profiler would"
                                + " blame the network, but the extra time is waiting.",
                        100 * measured.hot.runs.typical().shareOf(MOVING),
                        100 * measured.uniform.runs.typical().shareOf(MOVING)),
                "Idle ranks cannot steal this work, since they lack the expert's weights. So models are trained to"
                        + " spread their tokens, and servers keep copies of hot experts on several ranks.");
    }
}
