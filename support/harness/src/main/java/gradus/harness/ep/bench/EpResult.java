package gradus.harness.ep.bench;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonInclude.Include;
import com.fasterxml.jackson.annotation.JsonUnwrapped;
import gradus.core.ep.EpOptions;
import gradus.core.ep.EpVariant;
import gradus.core.ep.RoutingLoad;
import gradus.core.ep.layer.Links;
import gradus.harness.bench.Fork.Reply;
import gradus.harness.bench.Result;
import gradus.harness.bench.Statistics;
import gradus.harness.bench.Status;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * One row of an ep benchmark. The components are the JSON keys, which docs/ep.md explains.
 *
 * @param multiprocessors the limit on each GPU, if one was set
 * @param samples each round's dispatch plus its combine
 */
public record EpResult(
        String workload,
        String variant,
        Status status,
        @Nullable String reason,
        int threads,
        @JsonInclude(Include.NON_NULL) @Nullable Integer multiprocessors,
        @JsonUnwrapped EpLayer layer,
        String idea,
        @JsonUnwrapped @Nullable Timing timing,
        @JsonUnwrapped @Nullable Links links,
        List<Double> samples)
        implements Result {

    /** Present when the status is OK. A ratio is absent if its yardstick was not measured. */
    @JsonInclude(Include.NON_NULL)
    public record Timing(
            double dispatchSeconds,
            double combineSeconds,
            List<Double> dispatchIntervalSeconds,
            List<Double> combineIntervalSeconds,
            double dispatchP99Seconds,
            double combineP99Seconds,
            @Nullable Double dispatchCopyRatio,
            @Nullable Double combineCopyRatio,
            @Nullable Double dispatchAlltoallvRatio,
            @Nullable Double combineAlltoallvRatio,
            double expertSeconds,
            double wallSeconds,
            boolean extrapolated,
            int measuredTokens,
            @Nullable String detail,
            @Nullable String warning,
            List<Double> dispatchSamples,
            List<Double> combineSamples) {}

    static EpResult of(
            EpBench.Point point,
            EpOptions options,
            RoutingLoad traffic,
            Reply<EpMeasurement> reply,
            @Nullable Round copy,
            @Nullable Round alltoallv) {
        EpVariant variant = point.variant();
        EpLayer layer = EpLayer.of(point.source(), traffic, options);
        EpMeasurement measured = reply.value();
        return new EpResult(
                variant.workload().id(),
                variant.name(),
                reply.status(),
                reply.reason(),
                point.threads(),
                point.multiprocessors(),
                layer,
                variant.rung().idea(),
                measured == null ? null : timing(measured, layer, copy, alltoallv),
                measured == null ? null : measured.links(),
                measured == null
                        ? List.of()
                        : Round.each(measured.rounds(), round -> round.dispatch() + round.combine()));
    }

    private static Timing timing(
            EpMeasurement measured, EpLayer layer, @Nullable Round copy, @Nullable Round alltoallv) {
        Round median = Round.median(measured.rounds());
        List<Double> dispatch = Round.each(measured.rounds(), Round::dispatch);
        List<Double> combine = Round.each(measured.rounds(), Round::combine);
        return new Timing(
                median.dispatch(),
                median.combine(),
                Statistics.medianInterval(dispatch),
                Statistics.medianInterval(combine),
                Statistics.percentile(dispatch, 99),
                Statistics.percentile(combine, 99),
                copy == null ? null : copy.dispatch() / median.dispatch(),
                copy == null ? null : copy.combine() / median.combine(),
                alltoallv == null ? null : alltoallv.dispatch() / median.dispatch(),
                alltoallv == null ? null : alltoallv.combine() / median.combine(),
                median.experts(),
                median.wall(),
                measured.tokens() < layer.tokens(),
                measured.tokens(),
                measured.detail(),
                measured.warning(),
                dispatch,
                combine);
    }
}
