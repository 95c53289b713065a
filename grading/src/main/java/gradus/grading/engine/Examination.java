package gradus.grading.engine;

import gradus.grading.assignment.Assignment;
import gradus.grading.assignment.GradedProblem;
import gradus.grading.assignment.RubricItem;
import gradus.grading.assignment.Trial;
import gradus.grading.compile.ApiPolicy;
import gradus.grading.engine.Grade.Item;
import gradus.grading.engine.Grade.Outcome;
import gradus.grading.sandbox.SubmissionFailure;
import gradus.grading.sandbox.SubmissionFailure.Cause;
import java.security.SecureRandom;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Consumer;

/** Takes one built submission through the rubric: public cases, hidden cases, and then technique and speed. */
final class Examination {
    private final Assignment assignment;
    private final GradedProblem problem;
    private final Mode mode;
    private final SubmissionProcess submission;
    private final TimingConditions conditions;
    private final BaselineDrift drift;
    private final Consumer<String> progress;
    private final Map<RubricItem, Item> results = new HashMap<>();

    /** For each mistake, the item that has explained it. */
    private final Map<String, String> explainedIn = new HashMap<>();

    /** No seed is stored anywhere, and one input tells nothing of the next timed one. */
    private final SecureRandom seeds = new SecureRandom();

    Examination(
            Assignment assignment,
            Mode mode,
            SubmissionProcess submission,
            TimingConditions conditions,
            BaselineDrift drift,
            Consumer<String> progress) {
        this.assignment = assignment;
        this.problem = assignment.problem();
        this.mode = mode;
        this.submission = submission;
        this.conditions = conditions;
        this.drift = drift;
        this.progress = progress;
    }

    List<Item> all() {
        List<RubricItem.Cases> cases = assignment.rubric().stream()
                .filter(RubricItem.Cases.class::isInstance)
                .map(RubricItem.Cases.class::cast)
                .toList();
        cases.forEach(this::publicCases);
        // Last, so that a child which has seen a hidden shape is never quoted.
        cases.stream().filter(this::passed).forEach(this::hiddenCases);
        Optional<RubricItem.Cases> unmet =
                cases.stream().filter(item -> !passed(item)).findFirst();
        for (RubricItem item : assignment.rubric()) {
            if (!results.containsKey(item)) {
                progress.accept(item.name());
                results.put(
                        item,
                        unmet.map(first -> Item.of(
                                        item,
                                        Outcome.FAILED,
                                        "It counts once \"" + first.name() + "\" passes.",
                                        List.of()))
                                .orElseGet(() -> earned(item)));
            }
        }
        return assignment.rubric().stream()
                .map(item -> Objects.requireNonNull(results.get(item)))
                .toList();
    }

    Item one(RubricItem item, Trial trial) {
        return firstFailure(item, List.of(trial), false)
                .orElseGet(() -> Item.of(item, Outcome.PASSED, "This case passes.", shown(submission.printed())));
    }

    private boolean passed(RubricItem item) {
        return Objects.requireNonNull(results.get(item)).outcome() == Outcome.PASSED;
    }

    private void publicCases(RubricItem.Cases item) {
        progress.accept(item.name());
        List<Trial> trials = new ArrayList<>();
        item.suites().forEach(suite -> trials.addAll(problem.suite(assignment, suite, seeds.nextLong())));
        trials.addAll(probes(item.shapes()));
        int count = trials.size() + probes(item.hiddenShapes()).size();
        results.put(
                item,
                firstFailure(item, trials, false)
                        .orElseGet(() -> Item.of(item, Outcome.PASSED, "All " + count + " cases pass.", List.of())));
    }

    private void hiddenCases(RubricItem.Cases item) {
        if (!item.hiddenShapes().isEmpty()) {
            firstFailure(item, probes(item.hiddenShapes()), mode == Mode.STAFF)
                    .ifPresent(failed -> results.put(item, failed));
        }
    }

    private List<Trial> probes(List<String> shapes) {
        return shapes.stream()
                .flatMap(shape -> problem.probes(assignment, shape, seeds.nextLong()).stream())
                .toList();
    }

    private Optional<Item> firstFailure(RubricItem item, List<Trial> trials, boolean hidden) {
        for (Trial trial : trials) {
            try {
                submission.printed();
                trial.run(submission.child());
            } catch (SubmissionFailure failure) {
                return Optional.of(failed(item, trial, failure, hidden));
            }
        }
        return Optional.empty();
    }

    private Item failed(RubricItem item, Trial trial, SubmissionFailure failure, boolean hidden) {
        List<String> printed = shown(submission.printed());
        Trial.Explanation explanation = trial.explain(failure, submission::child);
        List<String> feedback = new ArrayList<>(hidden ? List.of() : failure.details());
        Optional<String> earlier = explanation.mistake().map(mistake -> explainedIn.putIfAbsent(mistake, item.name()));
        explanation
                .mistake()
                .ifPresent(
                        mistake -> feedback.add(earlier.map(name -> "Likely the same mistake as in \"" + name + "\".")
                                .orElse("Likely mistake: " + mistake)));
        if (hidden) {
            return Item.of(item, Outcome.FAILED, "A hidden case failed. " + failure.how().words, feedback);
        }
        if (earlier.isEmpty()) {
            feedback.addAll(explanation.evidence());
        }
        feedback.addAll(printed);
        if (mode == Mode.STUDENT && failure.how() != Cause.REFUSED) {
            feedback.addAll(List.of("To run this case alone:", "  gradus check --replay " + explanation.replay()));
        }
        String where = failure.how() == Cause.REFUSED ? "" : "Case " + trial.name() + ". ";
        return Item.of(item, Outcome.FAILED, where + failure.reason(), feedback);
    }

    private List<String> shown(List<String> printed) {
        List<String> lines = new ArrayList<>();
        if (mode == Mode.STUDENT && !printed.isEmpty()) {
            lines.add("The last that it printed:");
            printed.forEach(line -> lines.add("  " + line));
        }
        return lines;
    }

    private Item earned(RubricItem item) {
        if (item instanceof RubricItem.Technique technique) {
            return technique(technique);
        }
        RubricItem.Speed speed = (RubricItem.Speed) item;
        return drift.steady(speed, () -> timed(speed));
    }

    private Item timed(RubricItem.Speed item) {
        SpeedMeasurement test = new SpeedMeasurement(assignment, item, mode, submission, conditions, seeds::nextLong);
        try {
            return test.run();
        } catch (SubmissionFailure failure) {
            return failed(item, test.latestTrial(), failure, false);
        }
    }

    private Item technique(RubricItem.Technique item) {
        Optional<String> avoided = ApiPolicy.firstMatch(submission.uses(), item.avoids());
        Optional<String> used = ApiPolicy.firstMatch(submission.uses(), item.uses());
        if (avoided.isPresent()) {
            return Item.of(
                    item,
                    Outcome.PARTIAL,
                    "It uses " + spoken(avoided.get()) + ", and this item is for code that does not.",
                    List.of());
        }
        if (used.isEmpty() && !item.uses().isEmpty()) {
            return Item.of(
                    item,
                    Outcome.PARTIAL,
                    "No code that the grader calls uses " + String.join(" or ", item.uses()) + ".",
                    List.of());
        }
        String reason = used.map(api -> "It uses " + spoken(api) + ".")
                .orElse("It does without " + String.join(" and ", item.avoids()) + ".");
        return Item.of(item, Outcome.PASSED, reason, List.of());
    }

    private static String spoken(String api) {
        return api.replace(".<init>", "");
    }
}
