package gradus.harness.ep.bench;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonInclude.Include;
import com.fasterxml.jackson.annotation.JsonUnwrapped;
import gradus.core.ep.layer.Links;
import gradus.harness.results.Estimate;
import gradus.harness.results.Measurement;
import gradus.harness.results.Positive;
import gradus.harness.results.Result;
import gradus.harness.results.Timing;
import java.io.Serializable;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * The figures that only a layer has. The components are JSON keys, which docs/reference/ep-command.md explains.
 *
 * @param layerSeconds the three steps together, if the experts are networks
 * @param measuredTokens the most that a rank really sent; the times are scaled up from them to the whole batch
 */
public record EpDetails(
        @JsonUnwrapped(prefix = "dispatch") Timing dispatch,
        @JsonUnwrapped(prefix = "combine") Timing combine,
        @JsonUnwrapped StepRatios ratios,
        double expertSeconds,
        @JsonInclude(Include.NON_NULL) @Positive @Nullable Double layerSeconds,
        @JsonInclude(Include.NON_NULL) @Nullable Double layerTflops,
        double wallSeconds,
        int measuredTokens,
        @JsonUnwrapped @Nullable Links links)
        implements Measurement.Details {

    /** Each step's speed over a yardstick's. A ratio is absent if its yardstick was not measured. */
    @JsonInclude(Include.NON_NULL)
    public record StepRatios(
            @Positive @Nullable Double dispatchCopyRatio,
            @Positive @Nullable Double combineCopyRatio,
            @Nullable Double dispatchAlltoallvRatio,
            @Nullable Double combineAlltoallvRatio)
            implements Serializable {
        static final StepRatios NONE = new StepRatios(null, null, null, null);
    }

    public static EpDetails of(Result result) {
        return result.measurement().details(EpDetails.class);
    }

    @Override
    public EpDetails pooled(List<Measurement> forks) {
        List<EpDetails> all =
                forks.stream().map(fork -> fork.details(EpDetails.class)).toList();
        return new EpDetails(
                Timing.pooled(all.stream().map(EpDetails::dispatch)),
                Timing.pooled(all.stream().map(EpDetails::combine)),
                ratios,
                Estimate.of(all, EpDetails::expertSeconds).median(),
                null,
                null,
                Estimate.of(all, EpDetails::wallSeconds).median(),
                all.stream().mapToInt(EpDetails::measuredTokens).min().orElseThrow(),
                links);
    }

    /** With its ratios, and with the figures of the whole layer if one was {@code computed} by networks. */
    EpDetails completed(@Nullable EpLayer computed, Optional<EpDetails> copy, Optional<EpDetails> alltoallv) {
        Function<EpDetails, Double> there = theirs -> theirs.dispatch.median() / dispatch.median();
        Function<EpDetails, Double> back = theirs -> theirs.combine.median() / combine.median();
        StepRatios both = new StepRatios(
                copy.map(there).orElse(null),
                copy.map(back).orElse(null),
                alltoallv.map(there).orElse(null),
                alltoallv.map(back).orElse(null));
        double seconds = dispatch.median() + expertSeconds + combine.median();
        Double tflops = computed == null ? null : computed.tflops(seconds), whole = tflops == null ? null : seconds;
        return new EpDetails(dispatch, combine, both, expertSeconds, whole, tflops, wallSeconds, measuredTokens, links);
    }
}
