package gradus.harness.matmul.bench;

import com.fasterxml.jackson.annotation.JsonIgnoreProperties;
import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonInclude.Include;
import com.fasterxml.jackson.annotation.JsonUnwrapped;
import gradus.core.Deployment;
import gradus.core.matmul.MatmulVariant;
import gradus.core.matmul.Shape;
import gradus.harness.bench.Fork.Reply;
import gradus.harness.bench.Result;
import gradus.harness.bench.Statistics;
import gradus.harness.bench.Status;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** One row of a matmul benchmark. The components are the JSON keys, which docs/reference.md explains. */
public record MatmulResult(
        String workload,
        String variant,
        Status status,
        @Nullable String reason,
        int threads,
        @JsonInclude(Include.NON_NULL) @Nullable Integer ranks,
        int m,
        int n,
        int k,
        String idea,
        String accuracy,
        @JsonUnwrapped @Nullable Timing timing,
        @JsonUnwrapped @Nullable Ratios ratios,

        @JsonUnwrapped @JsonIgnoreProperties({"ranks", "threadsPerRank"}) @Nullable
        Deployment deployment,

        List<Double> samples)
        implements Result {

    /** Present when the status is OK. */
    @JsonInclude(Include.NON_EMPTY)
    public record Timing(
            double medianSeconds,
            List<Double> intervalSeconds,
            double gflops,
            double error,
            boolean extrapolated,
            int measuredRows,
            @Nullable String chosen,
            @Nullable String detail,
            @Nullable String fallback,
            @Nullable String warning,
            @Nullable String caveat,
            Map<String, Double> phases,
            @Nullable Double endToEndSeconds,
            List<Double> endToEndIntervalSeconds,
            List<Double> endToEndSamples) {}

    /** Each is absent if its other side was not measured. */
    @JsonInclude(Include.NON_NULL)
    public record Ratios(
            @Nullable Double speedupOverNaive,
            @Nullable Double speedupOverSequential,
            @Nullable String vendor,
            @Nullable Double vendorRatio,
            @Nullable Double shareOfPeak) {}

    static MatmulResult of(Point point, Reply<Measurement> reply, @Nullable Ratios ratios) {
        MatmulVariant variant = point.variant();
        Shape shape = point.shape();
        Measurement measured = reply.value();
        Deployment deployment = measured == null ? null : measured.deployment();
        int ranks = deployment == null ? point.ranks() : deployment.ranks();
        return new MatmulResult(
                variant.workload().id(),
                variant.name(),
                reply.status(),
                reply.reason(),
                deployment == null ? Math.max(point.threads(), 1) : deployment.threadsPerRank(),
                ranks == Point.OPEN ? null : ranks,
                shape.m(),
                shape.n(),
                shape.k(),
                variant.rung().idea(),
                variant.accuracy().toString(),
                measured == null ? null : timing(point, measured),
                ratios,
                deployment,
                measured == null ? List.of() : measured.samples());
    }

    public Shape shape() {
        return new Shape(m, n, k);
    }

    private static Timing timing(Point point, Measurement measured) {
        double median = Statistics.median(measured.samples());
        List<Double> endToEnd = measured.endToEndSamples();
        return new Timing(
                median,
                Statistics.medianInterval(measured.samples()),
                point.shape().flops() / median / 1e9,
                measured.error(),
                measured.rows() < point.shape().m(),
                measured.rows(),
                measured.variant().equals(point.name()) ? null : measured.variant(),
                measured.detail(),
                measured.fallback(),
                measured.warning(),
                Optional.ofNullable(measured.deployment())
                        .flatMap(Deployment::caveat)
                        .orElse(null),
                measured.phases(),
                endToEnd.isEmpty() ? null : Statistics.median(endToEnd),
                endToEnd.isEmpty() ? List.of() : Statistics.medianInterval(endToEnd),
                endToEnd);
    }
}
