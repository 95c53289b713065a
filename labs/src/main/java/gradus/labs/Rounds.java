package gradus.labs;

import gradus.harness.results.Estimate;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Function;
import java.util.function.ToDoubleFunction;

/** Runs the cases of an experiment in turn, round after round, so that a noisy moment falls on all of them alike. */
final class Rounds {
    private static final double WARM_UP_SHARE = 0.25;
    private static final int FEWEST = 3;

    private Rounds() {}

    /** Each case's results after the warm-up, in the order of the cases. */
    static <C, R> Map<C, List<R>> run(double seconds, List<C> cases, Function<C, R> trial) {
        long start = System.nanoTime();
        do {
            for (C one : cases) {
                var _ = trial.apply(one);
            }
        } while (since(start) < WARM_UP_SHARE * seconds);
        Map<C, List<R>> results = new LinkedHashMap<>();
        for (int round = 0; round < FEWEST || since(start) < seconds; round++) {
            for (C one : cases) {
                results.computeIfAbsent(one, _ -> new ArrayList<>()).add(trial.apply(one));
            }
        }
        return results;
    }

    /** For trials that give one figure. */
    static <C> Map<C, Estimate> estimate(double seconds, List<C> cases, Function<C, Double> trial) {
        Map<C, Estimate> estimates = new LinkedHashMap<>();
        run(seconds, cases, trial).forEach((one, samples) -> estimates.put(one, Estimate.of(samples)));
        return estimates;
    }

    /** The run to draw: the one in the middle, and not the one that makes the point best. */
    static <R> R typical(List<R> runs, ToDoubleFunction<R> figure) {
        return runs.stream().sorted(Comparator.comparingDouble(figure)).toList().get(runs.size() / 2);
    }

    /** The seconds since a reading of {@link System#nanoTime}. */
    static double since(long start) {
        return Math.max(1, System.nanoTime() - start) / 1e9;
    }

    /** The result of a case that is known to have run. */
    static <C, R> R of(Map<C, R> results, C one) {
        return Objects.requireNonNull(results.get(one));
    }
}
