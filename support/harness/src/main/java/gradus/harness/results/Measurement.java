package gradus.harness.results;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.annotation.JsonIgnore;
import com.fasterxml.jackson.annotation.JsonIgnoreProperties;
import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonInclude.Include;
import com.fasterxml.jackson.annotation.JsonUnwrapped;
import gradus.core.Deployment;
import gradus.core.Variant;
import gradus.harness.Doubt;
import java.io.Serializable;
import java.util.List;
import java.util.Optional;
import java.util.OptionalDouble;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The times of a verified variant, and what goes with them. The components are JSON keys.
 *
 * @param extrapolated whether the times are scaled up from a part of the problem
 * @param busyCores those that other programs kept busy, if that left too few for this timing
 * @param endToEnd on a GPU, from Java's memory to Java's memory; the other times are then for resident data
 */
@JsonInclude(Include.NON_NULL)
public record Measurement(
        @Positive double medianSeconds,
        @Positive List<Double> intervalSeconds,
        boolean extrapolated,
        @Nullable Double busyCores,
        @JsonUnwrapped @Nullable Details details,
        @JsonUnwrapped Remarks remarks,
        @JsonUnwrapped(prefix = "endToEnd") @Nullable Timing endToEnd,

        @JsonUnwrapped @JsonIgnoreProperties({"ranks", "threadsPerRank"}) @Nullable
        Deployment deployment,

        @JsonIgnore @Positive List<Double> samples)
        implements Serializable {

    /** The figures that only one workload has, as a record whose components are JSON keys. */
    public interface Details extends Serializable {
        /** These figures over the measurements of several JVMs, of which this is the first. */
        Details pooled(List<Measurement> forks);
    }

    /**
     * The notes that are shown with a measurement.
     *
     * @param chosen the rung that {@code auto} picked
     * @param detail the kernel or the device
     * @param fallback why another kernel did the work
     * @param warning why the variant runs badly here
     * @param caveat what the times of ranks that share hardware cannot show
     * @param doubt why the result may be of little use, though it passed its check
     */
    @JsonInclude(Include.NON_EMPTY)
    public record Remarks(
            @Nullable String chosen,
            @Nullable String detail,
            @Nullable String fallback,
            @Nullable String warning,
            @Nullable String caveat,
            @Nullable String doubt)
            implements Serializable {
        public static Remarks of(Variant variant, Optional<String> detail, List<Doubt> doubts) {
            return new Remarks(
                    null, detail.orElse(null), null, variant.warning().orElse(null), null, Doubt.remark(doubts));
        }
    }

    public Measurement(
            List<Double> samples,
            boolean extrapolated,
            @Nullable Details details,
            Remarks remarks,
            @Nullable Timing endToEnd,
            @Nullable Deployment deployment) {
        this(
                Statistics.median(samples),
                Statistics.medianInterval(samples),
                extrapolated,
                null,
                details,
                remarks,
                endToEnd,
                deployment,
                samples);
    }

    /** Pools the samples that several JVMs took of the same thing. */
    public static Measurement pooled(List<Measurement> forks) {
        Measurement first = forks.getFirst();
        List<Double> samples =
                forks.stream().flatMap(fork -> fork.samples.stream()).toList();
        boolean extrapolated = forks.stream().anyMatch(Measurement::extrapolated);
        Details details = first.details == null ? null : first.details.pooled(forks);
        Timing endToEnd =
                first.endToEnd == null ? null : Timing.pooled(forks.stream().map(Measurement::endToEnd));
        Stream<Double> busy = forks.stream().flatMap(fork -> Stream.ofNullable(fork.busyCores));
        return new Measurement(samples, extrapolated, details, first.remarks, endToEnd, first.deployment)
                .disturbedBy(busy.mapToDouble(Double::doubleValue).max());
    }

    public Measurement disturbedBy(OptionalDouble cores) {
        return with(cores.isPresent() ? cores.getAsDouble() : null, details);
    }

    public Measurement with(Details others) {
        return with(busyCores, others);
    }

    private Measurement with(@Nullable Double busy, @Nullable Details others) {
        return new Measurement(
                medianSeconds, intervalSeconds, extrapolated, busy, others, remarks, endToEnd, deployment, samples);
    }

    public <D extends Details> D details(Class<D> type) {
        return type.cast(requireNonNull(details));
    }
}
