package gradus.harness.ep.bench;

import gradus.core.Settings;
import gradus.core.Variant.Role;
import gradus.core.ep.Batch;
import gradus.core.ep.EpJob;
import gradus.core.ep.EpOptions;
import gradus.core.ep.EpShape;
import gradus.core.ep.EpVariant;
import gradus.core.ep.LayerMemory;
import gradus.core.ep.Routing;
import gradus.core.ep.Rows;
import gradus.core.ep.inputs.BatchSource;
import gradus.core.ep.layer.Links;
import gradus.core.ep.layer.NetworkedVariant;
import gradus.harness.WrongResultException;
import gradus.harness.bench.Budget;
import gradus.harness.bench.Sampler;
import java.lang.foreign.Arena;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/** Verifies one variant on one batch, then times it, then checks what the timed rounds left behind. */
final class EpStopwatch {
    /** The first pilot run, in channels of expert output, which even the plain loops end in a moment. */
    private static final double PILOT_CHANNELS = 1 << 25;

    private static final int PILOT_GROWTH = 4;

    private EpStopwatch() {}

    static EpMeasurement measure(
            EpVariant variant, BatchSource source, EpOptions options, Settings settings, Budget budget) {
        variant.requireAvailable(settings);
        LayerMemory.requireRoom(variant, source.traffic().shape(options.mode()), options, settings);
        try (Arena arena = Arena.ofShared()) {
            Batch whole = source.load(arena);
            // A yardstick is always whole: a part of it would fit the cache better, and spoil every ratio.
            // So is a rung with a network, whose bytes are counted and not estimated.
            boolean neverCut = variant.role() == Role.YARDSTICK || variant instanceof NetworkedVariant;
            Batch batch = neverCut ? whole : affordable(variant, whole, options, settings, budget);
            EpShape shape = batch.shape(options.mode());
            try (EpJob job = variant.prepare(shape, options, settings)) {
                EpRig rig = new EpRig(job, variant.role(), batch, options, arena);
                rig.verify();
                List<Round> rounds = Sampler.collect(rig::round, budget);
                rig.requireSameAsVerified();
                if (rounds.stream()
                        .anyMatch(r -> !(r.dispatch() > 0 && r.combine() > 0 && r.total() < 1.01 * r.wall()))) {
                    throw new WrongResultException("its own times are not within the time that the calls took");
                }
                return new EpMeasurement(
                        shape.maxTokens(),
                        rounds.stream()
                                .map(round -> round.times(scale(whole, batch)))
                                .toList(),
                        job.detail().orElse(null),
                        variant.warning().orElse(null),
                        variant.role() == Role.YARDSTICK ? null : Links.of(job).orElse(null));
            }
        }
    }

    /** The whole batch if the budget allows, else as many of each rank's tokens as it does. */
    private static Batch affordable(
            EpVariant variant, Batch whole, EpOptions options, Settings settings, Budget budget) {
        int most = whole.shape(options.mode()).maxTokens();
        double tokenChannels = (double) whole.ranks() * whole.topK() * whole.hidden();
        for (long tokens = (long) Math.ceil(PILOT_CHANNELS / tokenChannels); tokens < most; tokens *= PILOT_GROWTH) {
            Batch pilot = firstTokens(whole, (int) tokens);
            double seconds = pilotSeconds(variant, pilot, options, settings, budget);
            if (seconds * scale(whole, pilot) <= budget.longestCall()) {
                break;
            }
            if (seconds >= budget.slice() / 2) {
                return pilot;
            }
        }
        return whole;
    }

    /**
     * The best of many rounds, which also get the code compiled. On 16 busy Xeon cores a dispatch took 82 ms after a
     * few large rounds, and 35 once the compiler had caught up.
     */
    private static double pilotSeconds(
            EpVariant variant, Batch pilot, EpOptions options, Settings settings, Budget budget) {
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
            Routing all = whole.routings().get(rank);
            int count = Math.min(most, all.tokens()), slots = count * all.topK();
            tokens.add(whole.tokens().get(rank).slice(0, count));
            routings.add(
                    Routing.of(all.topK(), Arrays.copyOf(all.experts(), slots), Arrays.copyOf(all.weights(), slots)));
        }
        return new Batch(whole.experts(), tokens, routings);
    }

    private static double scale(Batch whole, Batch part) {
        return (double) count(whole) / count(part);
    }

    private static long count(Batch batch) {
        return Math.max(1, batch.tokens().stream().mapToLong(Rows::count).sum());
    }
}
