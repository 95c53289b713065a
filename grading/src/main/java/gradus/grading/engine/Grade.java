package gradus.grading.engine;

import gradus.grading.assignment.RubricItem;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What one submission earned. Jackson writes and reads it as it is.
 *
 * @param items one for each line of the rubric, in order; after a fault all are withheld
 * @param fault why the grader itself failed, in which case this is no grade and must not replace one
 * @param protections the isolation that was in force, and what was missing, in sentences
 */
public record Grade(List<Item> items, @Nullable String fault, List<String> protections) {

    /** How an item ended. */
    public enum Outcome {
        PASSED,
        /** The answers are right, but the speed or the technique falls short of full marks, perhaps of any. */
        PARTIAL,
        FAILED,
        /** This machine cannot judge it. The points are neither earned nor lost. */
        WITHHELD
    }

    /**
     * One line of the rubric.
     *
     * @param reason a plain sentence or two
     * @param feedback paragraphs to wrap, but one that starts with a space is a line to show as it is
     */
    public record Item(
            String name,
            double earned,
            double max,
            Outcome outcome,
            String reason,
            List<String> feedback,
            @Nullable Timing timing) {

        /** An item that earns all its points if it passed, and otherwise none. */
        static Item of(RubricItem item, Outcome outcome, String reason, List<String> feedback) {
            double earned = outcome == Outcome.PASSED ? item.points() : 0;
            return new Item(item.name(), earned, item.points(), outcome, reason, feedback, null);
        }
    }

    /**
     * What a speed item measured.
     *
     * @param ratio the submission's speed over the baseline's, each in its fastest calls
     * @param rate the submission's speed in the workload's unit, such as "41.2 GFLOP/s"
     */
    public record Timing(double ratio, double seconds, double baselineSeconds, String rate, int samples) {}

    public double score() {
        return Math.round(100 * items.stream().mapToDouble(Item::earned).sum()) / 100.0;
    }

    /** All the rubric's points, the withheld ones included. */
    public double maxScore() {
        return items.stream().mapToDouble(Item::max).sum();
    }

    public double withheld() {
        return items.stream()
                .filter(item -> item.outcome == Outcome.WITHHELD)
                .mapToDouble(Item::max)
                .sum();
    }
}
