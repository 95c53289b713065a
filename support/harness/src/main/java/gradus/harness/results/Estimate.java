package gradus.harness.results;

import java.util.List;
import java.util.function.DoubleFunction;
import java.util.function.ToDoubleFunction;

/** The median of some samples, and the two ends of its 95% interval. */
public record Estimate(double median, double low, double high) {

    /** An interval describes one JVM, while two runs of one program on one machine differ by about this much. */
    private static final double RUN_TO_RUN = 1.05;

    /** A smaller factor than this teaches nothing, however steady the clock. */
    public static final double CLEAR_FACTOR = 1.25;

    public static Estimate exactly(double value) {
        return new Estimate(value, value, value);
    }

    public static Estimate of(List<Double> samples) {
        List<Double> interval = Statistics.medianInterval(samples);
        return new Estimate(Statistics.median(samples), interval.getFirst(), interval.getLast());
    }

    public static <T> Estimate of(List<T> runs, ToDoubleFunction<T> figure) {
        return of(runs.stream().map(figure::applyAsDouble).toList());
    }

    /** For an estimate of seconds: the rate at which this much was done. */
    public Estimate rate(double amount) {
        return new Estimate(amount / median, amount / high, amount / low);
    }

    public Estimate times(double factor) {
        return new Estimate(median * factor, low * factor, high * factor);
    }

    public double over(Estimate other) {
        return median / other.median;
    }

    /** The test that a report applies before it calls one run faster than another. */
    public boolean isWithinNoiseOf(Estimate other) {
        boolean overlap = low <= other.high && other.low <= high;
        return overlap || Math.max(median, other.median) < RUN_TO_RUN * Math.min(median, other.median);
    }

    /** The stricter test that a lab applies before it claims an effect. */
    public boolean isClearlyAbove(Estimate other) {
        return low > other.high && median >= CLEAR_FACTOR * other.median;
    }

    public String describe(DoubleFunction<String> format) {
        return format.apply(median) + " (" + format.apply(low) + " to " + format.apply(high) + ")";
    }
}
