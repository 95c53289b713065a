package gradus.grading.engine;

import gradus.grading.assignment.Assignment;
import gradus.grading.assignment.RubricItem.Cases;
import gradus.grading.assignment.Trial;
import gradus.grading.engine.Grade.Item;
import gradus.grading.engine.Grade.Outcome;
import gradus.grading.sandbox.SubmissionFailure;
import gradus.grading.sandbox.SubmissionFailure.Part;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.Stream;

/**
 * Runs the items of cases, and keeps their results.
 *
 * <p>An item fails only for its own fault. Each part of an answer has an owner: the first item with a suite for that
 * part. Wrong minima on one of the product's shapes thus fail the minima's item, and once that has failed, no other item
 * fails for the minima.
 */
final class CaseResults {
    private final Assignment assignment;
    private final FailureReport report;
    private final List<Cases> items;
    private final Map<Cases, Item> results = new HashMap<>();

    /** The items that failed in the main part of an answer. */
    private final Set<Cases> wrongInMain = new HashSet<>();

    private Optional<String> remark = Optional.empty();

    CaseResults(Assignment assignment, FailureReport report) {
        this.assignment = assignment;
        this.report = report;
        items = assignment.rubric().stream()
                .filter(Cases.class::isInstance)
                .map(Cases.class::cast)
                .toList();
    }

    void runPublic(SubmissionProcess submission, Consumer<String> progress) {
        List<Cases> ownersFirst = Stream.concat(
                        Stream.of(Part.MAIN, Part.DERIVED).flatMap(part -> owner(part).stream()), items.stream())
                .distinct()
                .toList();
        for (Cases item : ownersFirst) {
            progress.accept(item.name());
            List<Trial> trials = new ArrayList<>();
            item.suites()
                    .forEach(suite ->
                            trials.addAll(assignment.problem().suite(assignment, suite, Examination.newSeed())));
            int count = trials.size()
                    + probes(item.shapes()).size()
                    + probes(item.hiddenShapes()).size();
            results.put(item, Item.passed(item, "All " + count + " cases pass."));
            run(item, trials, false, false, submission);
        }
        // After the suites, whose cases are the smaller and the more telling.
        items.forEach(item -> run(item, probes(item.shapes()), true, false, submission));
        try {
            remark = assignment.language().remark(submission::child);
        } catch (SubmissionFailure outOfTime) {
            // The item that used the time up says so.
        }
    }

    /** These come after all that quotes the child, since it has then seen a hidden shape. */
    void runHidden(SubmissionProcess submission) {
        items.forEach(item -> run(item, probes(item.hiddenShapes()), true, true, submission));
    }

    /** Fails the item that owns the wrong part, or else the first item, for an answer on the timed shape. */
    void charge(Trial trial, SubmissionFailure failure, SubmissionProcess submission) {
        Cases item = owner(failure.part()).orElse(items.getFirst());
        if (passed(item)) {
            fail(item, trial, failure, false, submission);
        }
    }

    Item of(Cases item) {
        Item result = Objects.requireNonNull(results.get(item));
        return remark.map(result::withRemark).orElse(result);
    }

    Optional<Cases> firstFailed() {
        return items.stream().filter(item -> !passed(item)).findFirst();
    }

    /** The item that shows the main part to be wrong, if there is one. Without an owner, any item can. */
    Optional<Cases> mainPartFailed() {
        return owner(Part.MAIN).map(List::of).orElse(items).stream()
                .filter(wrongInMain::contains)
                .findFirst();
    }

    /** The part's owner, if that has failed. */
    Optional<Cases> failedOwner(Part part) {
        return owner(part).filter(item -> !passed(item));
    }

    private void run(Cases item, List<Trial> trials, boolean ownShapes, boolean hidden, SubmissionProcess submission) {
        int unjudged = 0;
        for (int index = 0; index < trials.size() && passed(item); index++) {
            Trial trial = trials.get(index);
            try {
                submission.printed();
                submission.run(trial);
            } catch (SubmissionFailure failure) {
                Cases owner = owner(failure.part()).orElse(item);
                boolean derived = failure.part() != Part.MAIN;
                if (!owner.equals(item) && derived && (ownShapes || !passed(owner))) {
                    if (passed(owner)) {
                        fail(owner, trial, failure, hidden, submission);
                    } else if (!hidden) {
                        results.put(item, passedApartFrom(item, owner));
                    }
                } else if (isSearchOfWrongProduct(item, owner, failure) && ++unjudged <= trials.size() / 2) {
                    results.put(item, passedApartFrom(item, owner));
                } else {
                    fail(item, trial, failure, hidden, submission);
                }
            }
        }
    }

    /** Such a case says nothing of the search, which is then judged on the others, provided that they are most. */
    private boolean isSearchOfWrongProduct(Cases item, Cases owner, SubmissionFailure failure) {
        return failure.isSurvived() && !passed(owner) && owner(Part.DERIVED).equals(Optional.of(item));
    }

    private static Item passedApartFrom(Cases item, Cases owner) {
        return Item.passed(item, "Its cases pass, but for the mistake that \"" + owner.name() + "\" shows.");
    }

    private void fail(
            Cases item, Trial trial, SubmissionFailure failure, boolean hidden, SubmissionProcess submission) {
        results.put(item, report.of(item, trial, failure, hidden, submission));
        if (failure.part() == Part.MAIN) {
            wrongInMain.add(item);
        }
    }

    private boolean passed(Cases item) {
        return !results.containsKey(item) || of(item).outcome() == Outcome.PASSED;
    }

    private Optional<Cases> owner(Part part) {
        Part owned = part == Part.MAIN ? Part.MAIN : Part.DERIVED;
        return items.stream()
                .filter(item -> item.suites().stream()
                        .anyMatch(
                                suite -> assignment.problem().suiteNamed(suite).judges() == owned))
                .findFirst();
    }

    private List<Trial> probes(List<String> shapes) {
        return shapes.stream()
                .flatMap(shape -> assignment.problem().probes(assignment, shape, Examination.newSeed()).stream())
                .toList();
    }
}
