package gradus.harness.ep.bench;

import gradus.core.BadInputException;
import gradus.core.Settings;
import gradus.core.Variant;
import gradus.core.Variant.Role;
import gradus.core.ep.Batch;
import gradus.core.ep.EpJob;
import gradus.core.ep.EpOptions;
import gradus.core.ep.EpShape;
import gradus.core.ep.EpVariant;
import gradus.core.ep.Expert;
import gradus.core.ep.LayerMemory;
import gradus.core.ep.Routing;
import gradus.core.ep.RoutingLoad;
import gradus.core.ep.Rows;
import gradus.core.ep.inputs.BatchSource;
import gradus.core.ep.layer.Links;
import gradus.harness.Doubt;
import gradus.harness.WrongResultException;
import gradus.harness.bench.Budget;
import gradus.harness.bench.Sampler;
import gradus.harness.bench.Workload;
import gradus.harness.ep.EpRig;
import gradus.harness.ep.Round;
import gradus.harness.results.Measurement;
import gradus.harness.results.Timing;
import java.lang.foreign.Arena;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import java.util.function.ToDoubleFunction;
import java.util.stream.Stream;

/** A batch under some options. Measuring verifies a variant on it, times it, and checks what the timed rounds left. */
public record EpInput(BatchSource source, EpOptions options, EpShape shape, EpLayer problem) implements Workload.Input {

    /** The first pilot run, in channels of expert output, which even the plain loops end in a moment. */
    private static final double PILOT_CHANNELS = 1 << 25;

    /** The same for networks, in rows of each expert. With fewer, reading the weights would swamp the estimate. */
    private static final double PILOT_ROWS = 24;

    public static EpInput of(BatchSource source, EpOptions options) {
        RoutingLoad traffic = source.traffic();
        return new EpInput(source, options, traffic.shape(options.mode()), EpLayer.of(source, traffic, options));
    }

    /** Refuses, before any work, a batch that fits none of the variants. */
    public void requireRoomForOne(List<EpVariant> variants, Settings settings) {
        List<BadInputException> refusals = new ArrayList<>();
        for (EpVariant variant : variants) {
            try {
                LayerMemory.requireRoom(variant, shape, options, settings);
                return;
            } catch (BadInputException refusal) {
                refusals.add(refusal);
            }
        }
        throw refusals.getFirst();
    }

    @Override
    public int threads(Variant variant, int asked) {
        return ((EpVariant) variant).threads(shape.ranks(), Settings.defaults().withThreads(asked));
    }

    @Override
    public long bytes(Variant variant) {
        return problem.combineBytes();
    }

    @Override
    public Measurement measure(Variant asked, Settings settings, long seed, Budget budget) {
        EpVariant variant = (EpVariant) asked;
        LayerMemory.requireRoom(variant, shape, options, settings);
        double pilotPairs = options.expert() instanceof Expert.Network
                ? PILOT_ROWS * shape.experts()
                : PILOT_CHANNELS / shape.hidden();
        try (Arena arena = Arena.ofShared()) {
            Batch whole = source.load(arena);
            // A yardstick is always whole: a part of it would fit the cache better, and spoil every ratio.
            // So is a rung with a network, whose bytes are counted and not estimated.
            boolean yardstick = variant.role() == Role.YARDSTICK;
            int tokens = yardstick || variant.traits().distributed()
                    ? shape.maxTokens()
                    : budget.affordable(
                            shape.maxTokens(),
                            pilotPairs / shape.ranks() / shape.topK(),
                            pilot -> pilotSeconds(variant, firstTokens(whole, pilot), settings, budget));
            Batch batch = tokens < shape.maxTokens() ? firstTokens(whole, tokens) : whole;
            try (EpJob job = variant.prepare(batch.shape(options.mode()), options, settings)) {
                EpRig rig = new EpRig(job, variant.role(), batch, options, arena);
                rig.verify();
                List<Round> rounds = Sampler.collect(rig::round, budget);
                rig.requireSameAsVerified();
                if (rounds.stream()
                        .anyMatch(r -> !(r.dispatch() > 0 && r.combine() > 0 && r.total() < 1.01 * r.wall()))) {
                    throw new WrongResultException("its own times are not within the time that the calls took");
                }
                double scale = (double) count(whole) / count(batch);
                Function<ToDoubleFunction<Round>, Timing> timing = part -> Timing.of(rounds.stream()
                        .map(round -> scale * part.applyAsDouble(round))
                        .toList());
                EpDetails details = new EpDetails(
                        timing.apply(Round::dispatch),
                        timing.apply(Round::combine),
                        EpDetails.StepRatios.NONE,
                        timing.apply(Round::experts).median(),
                        null,
                        null,
                        timing.apply(Round::wall).median(),
                        tokens,
                        yardstick ? null : Links.of(job).orElse(null));
                List<Double> samples = timing.apply(round -> round.dispatch() + round.combine())
                        .samples();
                return new Measurement(
                        samples,
                        tokens < shape.maxTokens(),
                        details,
                        Measurement.Remarks.of(variant, job.detail(), doubts(rig)),
                        null,
                        null);
            }
        }
    }

    /** What reading the batch lost, and what the rig's check left in doubt. */
    List<Doubt> doubts(EpRig rig) {
        return Stream.concat(source.losses().stream().map(Doubt::ofInput), rig.doubts().stream())
                .toList();
    }

    /**
     * The best of many rounds, which also get the code compiled. On 16 busy Xeon cores a dispatch took 82 ms after a
     * few large rounds, and 35 once the compiler had caught up.
     */
    private double pilotSeconds(EpVariant variant, Batch pilot, Settings settings, Budget budget) {
        try (Arena arena = Arena.ofShared();
                EpJob job = variant.prepare(pilot.shape(options.mode()), options, settings)) {
            job.load(pilot, pilot.allocateOutput(arena));
            double best = Round.of(job, () -> {}).total();
            for (double spent = 0; spent < budget.slice(); ) {
                Round round = Round.of(job, () -> {});
                best = Math.min(best, round.total());
                spent += round.wall();
            }
            return best;
        }
    }

    private static Batch firstTokens(Batch whole, int most) {
        List<Rows> tokens = new ArrayList<>();
        List<Routing> routings = new ArrayList<>();
        for (int rank = 0; rank < whole.ranks(); rank++) {
            int count = Math.min(most, whole.tokens().get(rank).count());
            tokens.add(whole.tokens().get(rank).slice(0, count));
            routings.add(whole.routings().get(rank).slice(0, count));
        }
        return new Batch(whole.experts(), tokens, routings, whole.replicas());
    }

    private static long count(Batch batch) {
        return Math.max(1, batch.tokens().stream().mapToLong(Rows::count).sum());
    }
}
