package gradus.grading.engine;

import gradus.core.BadInputException;
import gradus.core.UnavailableException;
import gradus.grading.assignment.Assignment;
import gradus.grading.assignment.Baseline;
import gradus.grading.assignment.RubricItem;
import gradus.grading.assignment.Trial;
import gradus.grading.compile.ApiPolicy;
import gradus.grading.engine.Grade.Item;
import gradus.grading.engine.Grade.Outcome;
import gradus.grading.sandbox.SubmissionFailure;
import java.security.SecureRandom;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.stream.Stream;

/** Takes one built submission through the rubric: public cases, how it works, hidden cases, and then its speed. */
final class Examination implements AutoCloseable {
    private static final SecureRandom SEEDS = new SecureRandom();

    private final Assignment assignment;
    private final SubmissionProcess submission;
    private final Grader.Batch batch;
    private final Consumer<String> progress;
    private final FailureReport report;
    private final CaseResults cases;
    private final ThreadItems threadItems;
    private final CountItems countItems;
    private final Map<RubricItem, Item> results = new HashMap<>();

    /** The process whose answers are judged: the submission's own, or a calm one if it has a race. */
    private SubmissionProcess answering;

    Examination(SubmissionProcess submission, Grader.Batch batch, Consumer<String> progress) {
        this.submission = submission;
        this.batch = batch;
        this.progress = progress;
        assignment = submission.assignment;
        report = new FailureReport(batch.mode());
        cases = new CaseResults(assignment, report);
        threadItems = new ThreadItems(submission);
        countItems = new CountItems(submission, new HashMap<>());
        answering = submission;
    }

    /** No seed is stored anywhere, and one input tells nothing of the next timed one. */
    static long newSeed() {
        return SEEDS.nextLong();
    }

    List<Item> all() {
        submission.child(); // Its JVM starts while the races are searched for.
        answering = threadItems.calmIfRacy().orElse(submission);
        cases.runPublic(answering, progress);
        judgeEach(RubricItem.Races.class::isInstance);
        judgeEach(item -> !(item instanceof RubricItem.Speed));
        threadItems.close();
        runHidden();
        judgeEach(RubricItem.Speed.class::isInstance);
        return assignment.rubric().stream().map(this::result).toList();
    }

    Item one(RubricItem item, Trial trial) {
        try {
            trial.run(submission.child());
            return Item.passed(item, "This case passes.").withFeedback(report.printedBy(submission));
        } catch (SubmissionFailure failure) {
            return report.of(item, trial, failure, false, submission);
        }
    }

    @Override
    public void close() {
        threadItems.close();
    }

    /** The grader's fault is shown to the student, and a mistake of the problem file names the size that it met. */
    private void runHidden() {
        try {
            cases.runHidden(answering);
        } catch (BadInputException mistake) {
            throw batch.mode() == Mode.STUDENT
                    ? mistake
                    : new BadInputException(
                            "The staff's problem file failed on a hidden case. 'gradus assignment check' shows them why.",
                            mistake);
        }
    }

    private void judgeEach(Predicate<RubricItem> wanted) {
        for (RubricItem item : assignment.rubric()) {
            boolean due = wanted.test(item) && !(item instanceof RubricItem.Cases) && !results.containsKey(item);
            // A speed item that cannot count still has the answer on its shape to judge.
            if (due && (item instanceof RubricItem.Speed ? cases.mainPartFailed() : unmet(item)).isEmpty()) {
                progress.accept(item.name());
                try {
                    results.put(item, judge(item));
                } catch (UnavailableException e) {
                    results.put(item, Item.withheld(item, "this machine cannot judge it. " + e.getMessage()));
                }
            }
        }
    }

    Item judge(RubricItem item) {
        return switch (item) {
            case RubricItem.Cases each -> cases.of(each);
            case RubricItem.Manual manual -> Item.unmarked(manual);
            case RubricItem.Technique technique -> technique(technique);
            case RubricItem.Races races -> threadItems.races(races, cases);
            case RubricItem.LockFree lockFree -> threadItems.lockFree(lockFree);
            case RubricItem.Parallelism parallelism -> threadItems.parallelism(parallelism);
            case RubricItem.Messages messages -> new RankItems(submission).messages(messages);
            case RubricItem.Sharing sharing -> new RankItems(submission).sharing(sharing);
            case RubricItem.Calls calls -> new RankItems(submission).calls(calls);
            case RubricItem.Counts counts -> countItems.judge(counts);
            // A student's own baseline says nothing of the machine's pace.
            case RubricItem.Speed speed
            when assignment.problem().baseline(assignment, speed.baseline()) instanceof Baseline.Own -> timed(speed);
            case RubricItem.Speed speed -> batch.drift().steady(speed, () -> timed(speed));
        };
    }

    /** A hidden or a timed case can still fail after an item has been judged, so this comes last. */
    private Item result(RubricItem item) {
        if (item instanceof RubricItem.Cases || item instanceof RubricItem.Manual) {
            return judge(item);
        }
        Item judged = results.get(item);
        boolean failedByItself = judged != null && judged.outcome() == Outcome.FAILED;
        return unmet(item)
                .filter(_ -> !failedByItself)
                .map(other -> Item.waitingFor(other, item))
                .orElseGet(() -> Objects.requireNonNull(judged));
    }

    /**
     * The failed item that this one depends on. How a program works needs only its main part to be right. Speed needs
     * every answer right, since leaving work out is fast. Speed and lock-freedom are worth nothing with a race.
     */
    private Optional<RubricItem> unmet(RubricItem item) {
        boolean speed = item instanceof RubricItem.Speed;
        Stream<RubricItem> races = assignment.rubric().stream()
                .filter(other -> other instanceof RubricItem.Races && (speed || item instanceof RubricItem.LockFree))
                .filter(other ->
                        results.containsKey(other) && results.get(other).outcome() == Outcome.FAILED);
        return Stream.concat((speed ? cases.firstFailed() : cases.mainPartFailed()).stream(), races)
                .findFirst();
    }

    /** The answer on the timed shape is judged even where the speed is not, so that the machine cannot decide it. */
    private Item timed(RubricItem.Speed item) {
        SpeedMeasurement measurement = new SpeedMeasurement(item, answering, batch);
        Optional<RubricItem> unmet = unmet(item);
        try {
            if (unmet.isPresent()) {
                measurement.checkAnswers();
                return Item.waitingFor(unmet.get(), item);
            }
            return measurement.run();
        } catch (SubmissionFailure failure) {
            if (!failure.isSurvived()) {
                return report.of(item, measurement.latestTrial(), failure, false, answering);
            }
            cases.charge(measurement.latestTrial(), failure, answering);
            return Item.waitingFor(cases.firstFailed().orElseThrow(), item);
        }
    }

    private Item technique(RubricItem.Technique item) {
        Optional<String> avoided = ApiPolicy.firstMatch(submission.uses(), item.avoids());
        Optional<String> used = ApiPolicy.firstMatch(submission.uses(), item.uses());
        if (avoided.isPresent()) {
            String reason = "It uses " + spoken(avoided.get()) + ", and this item is for code that does not.";
            return Item.notYet(item, reason, List.of(), "avoided-api");
        }
        if (used.isEmpty() && !item.uses().isEmpty()) {
            String reason = "No code that the grader calls uses " + String.join(" or ", item.uses()) + ".";
            return Item.notYet(item, reason, List.of(), "missing-api");
        }
        String reason = used.map(api -> "It uses " + spoken(api) + ".")
                .orElse("It does without " + String.join(" and ", item.avoids()) + ".");
        return Item.passed(item, reason);
    }

    private static String spoken(String api) {
        return api.replace(".<init>", "");
    }
}
