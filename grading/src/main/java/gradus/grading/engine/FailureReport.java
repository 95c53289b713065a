package gradus.grading.engine;

import gradus.core.Words;
import gradus.grading.assignment.RubricItem;
import gradus.grading.assignment.Trial;
import gradus.grading.engine.Grade.Item;
import gradus.grading.sandbox.SubmissionFailure;
import gradus.grading.sandbox.SubmissionFailure.Cause;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Puts a failed trial into words for the student. A mistake that several items share is explained once. */
final class FailureReport {
    private final Mode mode;

    /** For each mistake, the item that has explained it. */
    private final Map<String, String> explainedIn = new HashMap<>();

    FailureReport(Mode mode) {
        this.mode = mode;
    }

    /** The feedback on a hidden case quotes nothing of it, unless the staff are checking their own solution. */
    Item of(RubricItem item, Trial trial, SubmissionFailure failure, boolean hiddenCase, SubmissionProcess submission) {
        boolean hidden = hiddenCase && mode == Mode.STAFF;
        List<String> printed = printedBy(submission);
        Trial.Explanation explanation = trial.explain(failure, submission::child);
        List<String> feedback = new ArrayList<>(hidden ? List.of() : failure.details());
        Optional<String> earlier =
                explanation.mistake().map(mistake -> explainedIn.putIfAbsent(mistake.name(), item.name()));
        explanation
                .mistake()
                .ifPresent(
                        mistake -> feedback.add(earlier.map(name -> "Likely the same mistake as in \"" + name + "\".")
                                .orElse("Likely mistake: " + mistake.words())));
        String name = explanation.mistake().map(Trial.Diagnosis::name).orElse(Words.of(failure.how()));
        if (hidden) {
            return Item.failed(item, "A hidden case failed. " + failure.how().words, feedback, name);
        }
        if (earlier.isEmpty()) {
            feedback.addAll(explanation.evidence());
        }
        feedback.addAll(printed);
        boolean ran = failure.how() != Cause.REFUSED;
        if (mode == Mode.STUDENT && ran) {
            feedback.addAll(List.of("To run this case alone:", "  gradus check --replay " + explanation.replay()));
        }
        return Item.failed(item, (ran ? "Case " + trial.name() + ". " : "") + failure.reason(), feedback, name);
    }

    List<String> printedBy(SubmissionProcess submission) {
        List<String> printed = submission.printed();
        List<String> lines = new ArrayList<>();
        if (mode == Mode.STUDENT && !printed.isEmpty()) {
            lines.add("The last that it printed:");
            printed.forEach(line -> lines.add("  " + line));
        }
        return lines;
    }
}
