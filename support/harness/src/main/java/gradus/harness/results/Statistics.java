package gradus.harness.results;

import java.util.List;

/** Summaries of timings. Times have a long slow tail, so these use ranks and assume no distribution. */
public final class Statistics {
    private Statistics() {}

    public static double median(List<Double> samples) {
        List<Double> sorted = samples.stream().sorted().toList();
        return (sorted.get((sorted.size() - 1) / 2) + sorted.get(sorted.size() / 2)) / 2;
    }

    /** The smallest sample that so many percent of them do not exceed. Below 100 samples the 99th is the largest. */
    public static double percentile(List<Double> samples, int percent) {
        return samples.stream().sorted().toList().get(Math.ceilDiv(samples.size() * percent, 100) - 1);
    }

    /**
     * A 95% confidence interval of the median, as its two ends. Each sample falls below the true median like a coin
     * toss, so the ends are about √n ranks from the middle. Below 6 samples it is their range, and is less sure.
     */
    public static List<Double> medianInterval(List<Double> samples) {
        List<Double> sorted = samples.stream().sorted().toList();
        int count = sorted.size();
        int low = Math.max(0, (int) Math.floor((count + 1 - 1.96 * Math.sqrt(count)) / 2) - 1);
        return List.of(sorted.get(low), sorted.get(count - 1 - low));
    }
}
