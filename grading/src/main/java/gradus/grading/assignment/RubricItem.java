package gradus.grading.assignment;

import java.util.List;
import java.util.Map;

/** One line of the rubric. docs/teach/assignment-file.md describes each kind. */
public sealed interface RubricItem {
    String name();

    double points();

    /** The settings that decide what is run and observed. Any other setting can change without a new run. */
    default List<Object> runSettings() {
        return switch (this) {
            case Cases item -> List.of("cases", item.suites, item.shapes, item.hiddenShapes);
            case Technique item -> List.of("technique", item.uses, item.avoids);
            case Manual _ -> List.of();
            case Races item -> List.of("races", item.threads);
            case LockFree item -> List.of("lock-free", item.threads);
            case Messages item -> List.of("messages", item.shape, item.ranks, item.which);
            case Calls item -> List.of("calls", item.shape, item.ranks, item.calls, item.leastElements, item.leastTags);
            case Parallelism item -> List.of("parallelism", item.shape, item.threads);
            case Sharing item -> List.of("sharing", item.shape, item.ranks);
            case Counts item -> List.of("counts", item.shape, item.measure.key, item.baseline);
            case Speed item -> List.of("speed", item.shape, item.baseline);
        };
    }

    /** All or nothing, for right answers on the interface's named suites and on the instructor's own shapes. */
    record Cases(String name, double points, List<String> suites, List<String> shapes, List<String> hiddenShapes)
            implements RubricItem {}

    /** All or nothing, for code that reaches at least one API of {@code uses} and none of {@code avoids}. */
    record Technique(String name, double points, List<String> uses, List<String> avoids) implements RubricItem {}

    /** Marked by the staff, from the file of written answers that students hand in. Nothing is run for it. */
    record Manual(String name, double points, String file) implements RubricItem {}

    /** All or nothing, for answers that stay right however the grader orders the threads. */
    record Races(String name, double points, int threads) implements RubricItem {}

    /** All or nothing, for threads that go on wherever one of them is paused. */
    record LockFree(String name, double points, int threads) implements RubricItem {}

    /**
     * All or nothing, for ranks whose messages keep within limits.
     *
     * @param which "all", "bulk" or "final"
     * @param limits the most that each of the {@link #MEASURES} may be
     */
    record Messages(String name, double points, String shape, int ranks, String which, Map<String, Double> limits)
            implements RubricItem {
        public static final List<String> MEASURES = List.of("messages", "bytes", "chain", "partners");
    }

    /** All or nothing, for ranks whose calls of these names carry at least so many elements, and so many different tags. */
    record Calls(
            String name, double points, String shape, int ranks, List<String> calls, int leastElements, int leastTags)
            implements RubricItem {
        /** The child's request, after {@link Sharing#COUNT} and a call: for the calls, their elements, their tags and their names. */
        public static final String TALLY = "tally";
    }

    /** Points by a measured ratio: none at {@code zero}, and all at {@code full}. */
    sealed interface Scaled extends RubricItem {
        double zero();

        double full();

        /** Each doubling earns as much as the last, so an error of some percent costs the same everywhere. */
        default double pointsAt(double ratio) {
            return points() * Math.clamp(Math.log(ratio / zero()) / Math.log(full() / zero()), 0, 1);
        }

        default double ratioFor(double earned) {
            return zero() * Math.pow(full() / zero(), earned / points());
        }
    }

    /** The ratio is of the program's work to its critical path, when it is asked for so many threads. */
    record Parallelism(String name, double points, String shape, int threads, double zero, double full)
            implements Scaled {}

    /** The ratio is of a call's work to what the busiest rank, or the slowest chain of kernels, must do. */
    record Sharing(String name, double points, String shape, int ranks, double zero, double full) implements Scaled {
        /** The child's requests: to count from the next call on; and to stop, and give all work and the longest share. */
        public static final String COUNT = "count", SHARES = "shares";
    }

    /** The ratio is of a public kernel's count on the simulated GPU to the submission's. */
    record Counts(
            String name, double points, String shape, GpuMeasure measure, String baseline, double zero, double full)
            implements Scaled {}

    /** The ratio is of the submission's speed to a public rung's. */
    record Speed(String name, double points, String shape, String baseline, double zero, double full)
            implements Scaled {

        /** Whether a ratio that differs from this one by the factor would earn other points. */
        public boolean isNear(double ratio, double factor) {
            return ratio * factor > zero && ratio / factor < full;
        }

        /** Whether the 12% by which a shared machine's ratios can differ would move a grade by over 5 in 100. */
        public boolean isSteep(double maxScore) {
            return points / Math.log(full / zero) > 0.4 * maxScore;
        }
    }
}
