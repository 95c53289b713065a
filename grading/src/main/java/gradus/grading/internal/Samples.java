package gradus.grading.internal;

import gradus.harness.internal.Statistics;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;

/** The timed calls of one speed item, in pairs of the submission's and the baseline's, and what else was measured. */
final class Samples {
    final List<Double> own = new ArrayList<>();
    final List<Double> baseline = new ArrayList<>();

    /** Of the submission, over its timed calls. */
    double cpuSeconds, allocatedBytes;

    /** While the pairs ran: the time that passed, and the CPU time that other programs took. */
    double wallSeconds, foreignSeconds;

    int count() {
        return own.size();
    }

    /** The two calls of a pair are moments apart, so a change in the machine's speed cancels. */
    double ratio() {
        return Statistics.median(ratios());
    }

    /** The two ends of the 95% interval of {@link #ratio}. */
    List<Double> interval() {
        return Statistics.medianInterval(ratios());
    }

    /** From the fastest call of each, which a disturbance is least likely to have touched. */
    double bestRatio() {
        return Statistics.percentile(baseline, 1) / Statistics.percentile(own, 1);
    }

    /** The baseline's upper quartile over its lower. It is the same code every time, so this measures the machine. */
    double baselineSpread() {
        return Statistics.percentile(baseline, 75) / Statistics.percentile(baseline, 25);
    }

    double coresUsed() {
        return cpuSeconds / own.stream().mapToDouble(Double::doubleValue).sum();
    }

    private List<Double> ratios() {
        return IntStream.range(0, count())
                .mapToObj(pair -> baseline.get(pair) / own.get(pair))
                .toList();
    }
}
