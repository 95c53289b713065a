package gradus.labs;

import gradus.harness.bench.Statistics;
import java.util.List;
import java.util.function.ToDoubleFunction;

/** The median of some samples, and the two ends of its 95% interval. */
record Estimate(double median, double low, double high) {

    /** A smaller factor than this is no lesson, however steady the clock. */
    private static final double CLEAR_FACTOR = 1.25;

    static Estimate of(List<Double> samples) {
        List<Double> interval = Statistics.medianInterval(samples);
        return new Estimate(Statistics.median(samples), interval.getFirst(), interval.getLast());
    }

    static <T> Estimate of(List<T> runs, ToDoubleFunction<T> figure) {
        return of(runs.stream().map(figure::applyAsDouble).toList());
    }

    /** The one test that a lab applies before it claims a difference. */
    boolean isClearlyAbove(Estimate other) {
        return low > other.high && median >= CLEAR_FACTOR * other.median;
    }

    double over(Estimate other) {
        return median / other.median;
    }
}
