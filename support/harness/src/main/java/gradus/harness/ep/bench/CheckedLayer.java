package gradus.harness.ep.bench;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonInclude.Include;
import com.fasterxml.jackson.annotation.JsonProperty;
import com.fasterxml.jackson.annotation.JsonUnwrapped;
import gradus.core.Settings;
import gradus.core.ep.Ep;
import gradus.core.ep.EpJob;
import gradus.core.ep.EpOptions;
import gradus.core.ep.EpOptions.Mode;
import gradus.core.ep.EpVariant;
import gradus.core.ep.RoutingLoad;
import gradus.core.ep.RowFormat;
import gradus.core.ep.layer.Links;
import gradus.formats.batch.ResultFolder;
import gradus.harness.Doubt;
import gradus.harness.WrongResultException;
import gradus.harness.ep.EpRig;
import gradus.harness.ep.Round;
import gradus.harness.results.Estimate;
import java.lang.foreign.Arena;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * One layer of a user's batch, timed for a few rounds and verified. The components are the JSON keys of {@code ep}.
 */
public record CheckedLayer(
        String variant,
        @JsonUnwrapped EpLayer layer,
        boolean verified,
        double fullyCheckedShare,
        int rounds,
        double dispatchSeconds,
        double expertSeconds,
        double combineSeconds,
        List<Long> tokensPerExpert,
        double expertImbalance,
        List<Long> rowsPerRank,
        double rankImbalance,
        @JsonInclude(Include.NON_NULL) @Nullable Balance balance,
        long pairs,
        long trips,
        long deduplicationSavesBytes,
        @JsonUnwrapped @Nullable Links links,
        List<Doubt> doubts,
        List<String> notes) {

    /** The most steps that are reported to {@code progress}. */
    public static final int STEPS = 5;

    /** Unless told otherwise, rounds are repeated for about this long: the first ones run code that is still cold. */
    private static final double REPEAT_SECONDS = 1;

    private static final int MOST_REPEATS = 200;

    /** The three steps together, if the experts are networks. */
    @JsonProperty
    @JsonInclude(Include.NON_NULL)
    public @Nullable Double layerSeconds() {
        return layer.expertFlops() == null ? null : dispatchSeconds + expertSeconds + combineSeconds;
    }

    @JsonProperty
    @JsonInclude(Include.NON_NULL)
    public @Nullable Double layerTflops() {
        return layer.tflops(dispatchSeconds + expertSeconds + combineSeconds);
    }

    /**
     * Runs and checks the layer, or throws {@link WrongResultException}.
     *
     * @param repeat the timed rounds; null for a second's worth
     */
    public static CheckedLayer of(
            EpVariant variant,
            EpInput input,
            Settings settings,
            @Nullable Integer repeat,
            @Nullable ResultFolder folder,
            Consumer<String> progress) {
        EpOptions options = input.options();
        progress.accept("starting the ranks");
        try (Arena arena = Arena.ofShared();
                EpJob job = Ep.prepare(variant.name(), input.shape(), options, settings)) {
            progress.accept("making the batch");
            EpRig rig = new EpRig(job, variant.role(), input.source().load(arena), options, arena);
            progress.accept("verifying");
            List<Round> rounds = List.of(rig.verify());
            if (!settings.simulated()) { // The simulated GPU has no time, and counts the verified round.
                progress.accept("timing");
                rounds = time(rig, repeat);
            }
            rig.requireSameAsVerified();

            List<Doubt> doubts = input.doubts(rig);
            List<String> notes =
                    new ArrayList<>(doubts.stream().map(Doubt::message).toList());
            variant.warning().ifPresent(notes::add);
            notes.addAll(input.source().notes());
            Links links = Links.of(job).orElse(null);
            job.detail()
                    .filter(_ -> variant.rung().tier().onGpu() || links != null)
                    .ifPresent(notes::add);
            if (links == null && options.ranksPerNode().isPresent()) {
                notes.add(variant.name() + " has no network, so its rows took one hop. For two, use mpi or mpi-gpu.");
            }
            if (folder != null) {
                progress.accept("writing the results");
                rig.writeTo(folder);
                folder.leftover().ifPresent(file -> notes.add(file + " and its like are left from an earlier run."));
            }

            RoutingLoad traffic = input.source().traffic();
            long[] experts = traffic.tokensPerExpert(), ranks = traffic.rowsPerRank(options.mode());
            long pairs = traffic.rows(Mode.LOW_LATENCY), trips = traffic.rows(Mode.NORMAL);
            int hidden = input.shape().hidden();
            long thereAndBack = options.format().rowBytes(hidden) + RowFormat.BF16.rowBytes(hidden);
            return new CheckedLayer(
                    variant.name(),
                    input.problem(),
                    Doubt.allowVerdict(doubts),
                    rig.fullShare(),
                    rounds.size(),
                    Estimate.of(rounds, Round::dispatch).median(),
                    Estimate.of(rounds, Round::experts).median(),
                    Estimate.of(rounds, Round::combine).median(),
                    EpLoad.boxed(experts),
                    RoutingLoad.imbalance(experts),
                    EpLoad.boxed(ranks),
                    RoutingLoad.imbalance(ranks),
                    Balance.of(input.source()),
                    pairs,
                    trips,
                    (pairs - traffic.rows(options.mode())) * thereAndBack,
                    links,
                    doubts,
                    notes);
        }
    }

    private static List<Round> time(EpRig rig, @Nullable Integer repeat) {
        List<Round> rounds = new ArrayList<>();
        double seconds = 0;
        while (repeat != null ? rounds.size() < repeat : seconds < REPEAT_SECONDS && rounds.size() < MOST_REPEATS) {
            rounds.add(rig.round());
            seconds += rounds.getLast().wall();
        }
        return rounds;
    }
}
