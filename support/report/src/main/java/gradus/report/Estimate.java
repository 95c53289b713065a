package gradus.report;

import gradus.harness.bench.Statistics;
import java.util.List;
import java.util.function.DoubleFunction;

/** A measured figure with the two ends of its 95% interval. */
record Estimate(double value, double low, double high) {
    /** An interval describes one JVM, while two runs of one program on one machine differ by about this much. */
    private static final double RUN_TO_RUN = 1.05;

    static Estimate exactly(double value) {
        return new Estimate(value, value, value);
    }

    static Estimate read(Fields median, Fields interval) {
        List<Fields> ends = interval.elements();
        interval.require(ends.size() == 2, "two numbers");
        Estimate read = new Estimate(
                median.positive(), ends.getFirst().positive(), ends.getLast().positive());
        interval.require(read.low <= read.value && read.value <= read.high, "either side of " + median.path());
        return read;
    }

    static Estimate ofSamples(List<Double> samples) {
        List<Double> ends = Statistics.medianInterval(samples);
        return new Estimate(Statistics.median(samples), ends.getFirst(), ends.getLast());
    }

    /** Of seconds: the rate at which this much was done. */
    Estimate rate(double amount) {
        return new Estimate(amount / value, amount / high, amount / low);
    }

    Estimate times(double factor) {
        return new Estimate(value * factor, low * factor, high * factor);
    }

    boolean isWithinNoiseOf(Estimate other) {
        boolean overlap = low <= other.high && other.low <= high;
        return overlap || Math.max(value, other.value) < RUN_TO_RUN * Math.min(value, other.value);
    }

    String describe(DoubleFunction<String> format) {
        return format.apply(value) + " (" + format.apply(low) + " to " + format.apply(high) + ")";
    }
}
