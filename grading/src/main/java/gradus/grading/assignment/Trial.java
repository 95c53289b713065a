package gradus.grading.assignment;

import gradus.grading.sandbox.Child;
import gradus.grading.sandbox.SubmissionFailure;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;

/** One input, and the parent's verdict on what a child makes of it. */
public interface Trial {

    /**
     * A likely mistake.
     *
     * @param name stable, so that the mistakes of a class can be counted
     * @param words for the student. They say nothing of the input, since a hidden case shows them too
     */
    record Diagnosis(String name, String words) {}

    /**
     * What a student can learn from a failure.
     *
     * @param evidence the smallest failing case and its wrong cells, as paragraphs; one that starts with a space is a line
     * @param replay one word from which {@link GradedProblem#replay} makes that case again
     */
    record Explanation(Optional<Diagnosis> mistake, List<String> evidence, String replay) {}

    /** Such as "35x79x19, small integers". It holds no seed. */
    String name();

    /** Returns the seconds of the call that does the work, or throws {@link SubmissionFailure}. */
    double run(Child child);

    /** The same for the baseline's child, where a rung cannot give the very answers that students must. */
    default double runBaseline(Child child) {
        return run(child);
    }

    /** Times the same input again, on the baseline that has just passed it, where a check would only cost time. */
    default double repeatBaseline(Child baseline) {
        return runBaseline(baseline);
    }

    /** Looks into a failure of {@link #run}, for a second or two. The supplier replaces a child that has died. */
    Explanation explain(SubmissionFailure failure, Supplier<Child> child);
}
