package gradus.mpi.grid;

import gradus.core.matmul.DistributedJob;
import java.util.Collections;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** The five phases of a distributed product, each step's taken from the rank that was slowest in it. */
public final class PhaseTimes {
    private final Map<String, Double> seconds = new LinkedHashMap<>();
    /** The part of the last run, which the next run replaces. */
    private Map<String, Double> run = Map.of();

    private double startUp;

    public void addStartUp(double more) {
        startUp += more;
    }

    /** Forgets the last product. */
    public void restart() {
        seconds.clear();
        run = Map.of();
    }

    public void add(List<Map<String, Double>> byRank) {
        slowest(byRank).forEach((phase, more) -> seconds.merge(phase, more, Double::sum));
    }

    /** For the step that may be repeated on the same inputs. */
    public void replaceRun(List<Map<String, Double>> byRank) {
        run = slowest(byRank);
    }

    public Map<String, Double> seconds() {
        Map<String, Double> all = new LinkedHashMap<>();
        for (String phase : DistributedJob.PHASES) {
            all.put(phase, seconds.getOrDefault(phase, 0.0) + run.getOrDefault(phase, 0.0));
        }
        all.put(DistributedJob.START_UP, startUp);
        return all;
    }

    /** All ranks leave the reduction together, so the slowest is the one that reached it last. */
    private static Map<String, Double> slowest(List<Map<String, Double>> byRank) {
        return Collections.max(
                byRank,
                Comparator.comparingDouble(phases -> phases.entrySet().stream()
                        .filter(phase -> !phase.getKey().equals(DistributedJob.REDUCTION))
                        .mapToDouble(Map.Entry::getValue)
                        .sum()));
    }
}
