package gradus.grading.engine;

import gradus.core.GradusException;
import gradus.core.Words;
import gradus.grading.assignment.RubricItem;
import gradus.grading.assignment.Trial;
import gradus.grading.sandbox.SubmissionFailure;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import org.apache.commons.io.function.IOSupplier;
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
        WITHHELD,
        /** The staff mark it by hand, and the grader has no say in it. */
        UNMARKED
    }

    /**
     * One line of the rubric.
     *
     * @param reason a plain sentence or two, short enough for a gradebook
     * @param feedback paragraphs to wrap, but one that starts with a space is a line to show as it is
     * @param mistake a stable name for the kind of mistake that lost points, such as "k-tail". It is null if none were
     *     lost, or if they were lost through another item
     * @param observation what was measured, for an item whose points depend on thresholds
     */
    public record Item(
            String name,
            double earned,
            double max,
            Outcome outcome,
            String reason,
            List<String> feedback,
            @Nullable Timing timing,
            @Nullable String mistake,
            @Nullable Observation observation) {

        static Item passed(RubricItem item, String reason) {
            return of(item, Outcome.PASSED, reason, List.of(), null);
        }

        static Item failed(RubricItem item, String reason, List<String> feedback, String mistake) {
            return of(item, Outcome.FAILED, reason, feedback, mistake);
        }

        /** The case is named, since the item has no cases of its own. */
        static Item failed(RubricItem item, Trial trial, SubmissionFailure failure) {
            String reason = "Case " + trial.name() + ". " + failure.reason();
            return failed(item, reason, failure.details(), Words.of(failure.how()));
        }

        /** The answers are right, but the item earns nothing. */
        static Item notYet(RubricItem item, String reason, List<String> feedback, @Nullable String mistake) {
            return of(item, Outcome.PARTIAL, reason, feedback, mistake);
        }

        static Item withheld(RubricItem item, String since) {
            return of(item, Outcome.WITHHELD, "Withheld, since " + since, List.of(), null);
        }

        static Item waitingFor(RubricItem other, RubricItem item) {
            return of(item, Outcome.FAILED, "It counts once \"" + other.name() + "\" passes.", List.of(), null);
        }

        static Item unmarked(RubricItem.Manual item) {
            return of(
                    item,
                    Outcome.UNMARKED,
                    "The staff mark this by hand, from your " + item.file() + ".",
                    List.of(),
                    null);
        }

        Item withRemark(String sentence) {
            return new Item(
                    name, earned, max, outcome, reason + " " + sentence, feedback, timing, mistake, observation);
        }

        Item withFeedback(List<String> lines) {
            return new Item(name, earned, max, outcome, reason, lines, timing, mistake, observation);
        }

        private static Item of(
                RubricItem item, Outcome outcome, String reason, List<String> feedback, @Nullable String mistake) {
            double earned = outcome == Outcome.PASSED ? item.points() : 0;
            return new Item(item.name(), earned, item.points(), outcome, reason, feedback, null, mistake, null);
        }
    }

    /**
     * What a run showed, before any threshold is applied. {@link Scoring} turns it into points.
     *
     * @param measures the figures, by name. A scaled item has one, called {@value #RATIO}
     * @param summary the figures in a sentence
     * @param mistake the item's {@link Item#mistake}, should it fall short
     * @param hints its feedback, should it fall short
     */
    public record Observation(Map<String, Double> measures, String summary, String mistake, List<String> hints) {
        static final String RATIO = "ratio";

        public static Observation ofRatio(double ratio, String summary, String mistake, List<String> hints) {
            return new Observation(Map.of(RATIO, ratio), summary, mistake, hints);
        }
    }

    /**
     * What a speed item measured.
     *
     * @param ratio the submission's speed over the baseline's, each in its fastest calls
     * @param rate the submission's speed in the workload's unit, such as "41.2 GFLOP/s"
     */
    public record Timing(double ratio, double seconds, double baselineSeconds, String rate, int samples) {}

    /** The items of a submission that could not be run. Written answers are still for the staff to mark. */
    public static List<Item> allItems(List<RubricItem> rubric, Outcome outcome, String reason) {
        return rubric.stream()
                .map(item -> item instanceof RubricItem.Manual manual
                        ? Item.unmarked(manual)
                        : Item.of(item, outcome, reason, List.of(), null))
                .toList();
    }

    /** No grade, since the grader itself has failed. */
    public static Grade faulty(List<RubricItem> rubric, String fault, List<String> protections) {
        return new Grade(
                allItems(rubric, Outcome.WITHHELD, "The grader failed, not the submission."), fault, protections);
    }

    /** Whatever the work throws becomes the grade's fault. */
    public static Grade unlessFaulty(List<RubricItem> rubric, List<String> protections, IOSupplier<Grade> work) {
        try {
            return work.get();
        } catch (IOException | RuntimeException | VirtualMachineError e) {
            String fault =
                    e instanceof GradusException ? String.valueOf(e.getMessage()) : "The grader failed with " + e + ".";
            return faulty(rubric, fault, protections);
        }
    }

    public double score() {
        return Math.round(100 * items.stream().mapToDouble(Item::earned).sum()) / 100.0;
    }

    /** All the rubric's points, the withheld ones included. */
    public double maxScore() {
        return items.stream().mapToDouble(Item::max).sum();
    }

    public double withheld() {
        return pointsOf(Outcome.WITHHELD);
    }

    /** The points that are left to the staff. */
    public double unmarked() {
        return pointsOf(Outcome.UNMARKED);
    }

    private double pointsOf(Outcome outcome) {
        return items.stream()
                .filter(item -> item.outcome == outcome)
                .mapToDouble(Item::max)
                .sum();
    }
}
