package gradus.harness.results;

import com.fasterxml.jackson.annotation.JsonProperty;
import java.io.Serializable;
import java.util.List;
import java.util.stream.Stream;

/** The seconds of one part or kind of call. Its JSON keys follow a prefix, as in {@code dispatchSeconds}. */
public record Timing(
        @JsonProperty("Seconds") @Positive double median,
        @JsonProperty("IntervalSeconds") @Positive List<Double> interval,
        @JsonProperty("Samples") @Positive List<Double> samples)
        implements Serializable {

    public static Timing of(List<Double> samples) {
        return new Timing(Statistics.median(samples), Statistics.medianInterval(samples), samples);
    }

    public static Timing pooled(Stream<Timing> forks) {
        return of(forks.flatMap(fork -> fork.samples.stream()).toList());
    }

    public Estimate estimate() {
        return new Estimate(median, interval.getFirst(), interval.getLast());
    }

    @JsonProperty("P99Seconds")
    public double p99() {
        return Statistics.percentile(samples, 99);
    }
}
