package gradus.harness.results;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.annotation.JsonAutoDetect;
import com.fasterxml.jackson.annotation.JsonIgnore;
import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonInclude.Include;
import com.fasterxml.jackson.annotation.JsonProperty;
import com.fasterxml.jackson.annotation.JsonUnwrapped;
import gradus.core.Variant.Role;
import gradus.core.Words;
import java.util.Comparator;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * One variant on one problem and one count of workers. The components are JSON keys, which docs/reference/json.md explains.
 *
 * @param reason why it was skipped or failed
 * @param threads of each rank, if there are ranks
 * @param multiprocessors the limit on each GPU, if one was set
 * @param measured present exactly when the status is OK: a wrong result gets no time
 */
@JsonAutoDetect(isGetterVisibility = JsonAutoDetect.Visibility.NONE)
public record Result(
        String workload,
        String variant,
        @JsonIgnore VariantFacts facts,
        Status status,
        @Nullable String reason,
        @Positive int threads,
        @JsonInclude(Include.NON_NULL) @Positive @Nullable Integer ranks,
        @JsonInclude(Include.NON_NULL) @Positive @Nullable Integer multiprocessors,
        @JsonUnwrapped Problem problem,
        String idea,
        @JsonInclude(Include.NON_NULL) @Nullable String accuracy,
        @JsonUnwrapped @Nullable Measurement measured,
        @JsonUnwrapped Ratios ratios) {

    public static final String NORM_WISE = "accuracy is norm-wise: a small cell beside large ones may lose its digits.";

    /** From the smallest share of the machine to the largest. */
    public static final Comparator<Result> BY_WORKERS = Comparator.comparingLong(
                    (Result result) -> (long) result.threads * requireNonNullElse(result.ranks, 1))
            .thenComparingInt(result -> requireNonNullElse(result.multiprocessors, Integer.MAX_VALUE));

    /** Speed over that of others in the same run. A ratio is absent if its other side was not measured. */
    @JsonInclude(Include.NON_NULL)
    public record Ratios(
            @Nullable Double speedupOverNaive,
            @Nullable Double speedupOverSequential,
            @Nullable String vendor,
            @Positive @Nullable Double vendorRatio,
            @Nullable Double shareOfPeak) {
        public static final Ratios NONE = new Ratios(null, null, null, null, null);
    }

    public Result {
        ranks = problem.hasRanks() ? null : ranks; // Both are stored under one key.
    }

    public boolean ok() {
        return status == Status.OK;
    }

    public boolean is(Role role) {
        return facts.role() == role;
    }

    public boolean onGpu() {
        return facts.tier().onGpu();
    }

    public boolean isNormWise() {
        return "norm-wise".equals(accuracy);
    }

    public boolean isExtrapolated() {
        return measured != null && measured.extrapolated();
    }

    /** Whether other programs took cores that its timing needed. */
    public boolean wasDisturbed() {
        return measured != null && measured.busyCores() != null;
    }

    /** Only for a result that is OK, as are the three methods after it. */
    public Measurement measurement() {
        return requireNonNull(measured);
    }

    public Estimate seconds() {
        List<Double> ends = measurement().intervalSeconds();
        return new Estimate(measurement().medianSeconds(), ends.getFirst(), ends.getLast());
    }

    /** From Java's memory to Java's memory, which differs from {@link #seconds} only on a GPU. */
    public Estimate endToEndSeconds() {
        Timing endToEnd = measurement().endToEnd();
        return endToEnd == null ? seconds() : endToEnd.estimate();
    }

    public Estimate speed() {
        return seconds().rate(problem.work());
    }

    @JsonProperty
    @JsonInclude(Include.NON_NULL)
    public @Nullable Double gflops() {
        return ok() && problem.unit().equals(Problem.GFLOPS) ? speed().median() : null;
    }

    @JsonProperty
    public List<Double> samples() {
        return measured == null ? List.of() : measured.samples();
    }

    /** What it ran on; empty for one whole GPU. */
    public String workers() {
        String onRanks = ranks == null ? "" : Words.count(ranks, "rank");
        if (onGpu()) {
            return multiprocessors == null ? onRanks : Words.count(multiprocessors, "SM");
        }
        return (ranks == null ? "" : onRanks + " of ") + Words.count(threads, "thread");
    }

    /** Its name, with its workers where there could have been others. */
    public String label() {
        boolean alone = workers().isEmpty() || (!facts.tier().usesThreads() && !onGpu());
        return alone ? variant : variant + " (" + workers() + ")";
    }

    /** Marks a figure that was scaled up from a part of the problem. */
    public String marked(String figure) {
        return (isExtrapolated() ? "~" : "") + figure;
    }
}
