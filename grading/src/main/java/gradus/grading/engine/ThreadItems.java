package gradus.grading.engine;

import static gradus.grading.engine.Scoring.format;

import gradus.core.UnavailableException;
import gradus.grading.assignment.Assignment;
import gradus.grading.assignment.ParallelProblem;
import gradus.grading.assignment.RubricItem;
import gradus.grading.assignment.Trial;
import gradus.grading.engine.Grade.Item;
import gradus.grading.engine.Grade.Observation;
import gradus.grading.engine.RaceSearch.Finding;
import gradus.grading.engine.ScheduledRuns.Profile;
import gradus.grading.sandbox.SubmissionFailure;
import gradus.grading.sandbox.SubmissionFailure.Cause;
import gradus.grading.sandbox.SubmissionFailure.Part;
import gradus.grading.schedule.ScheduledCalls.Kind;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/** Judges the items that watch a submission's threads on the scheduler: races, parallelism and lock-freedom. */
final class ThreadItems implements AutoCloseable {
    /** How much more work a program may do on many threads than on one, before the rest counts as repeated. */
    private static final double MOST_EXTRA_WORK = 1.5;

    private final Assignment assignment;
    private final ScheduledRuns runs;
    private final Map<Integer, RaceSearch> searches = new HashMap<>();
    private final Map<Integer, Optional<Finding>> findings = new HashMap<>();

    ThreadItems(SubmissionProcess submission) {
        assignment = submission.assignment;
        runs = new ScheduledRuns(submission.scheduled(assignment.rubric().stream()
                .mapToInt(ThreadItems::threadsOf)
                .max()
                .orElse(0)));
    }

    /** The threads that an item asks for; 0 for one that needs no scheduler. */
    static int threadsOf(RubricItem item) {
        return switch (item) {
            case RubricItem.Races races -> races.threads();
            case RubricItem.LockFree lockFree -> lockFree.threads();
            case RubricItem.Parallelism parallelism -> parallelism.threads();
            default -> 0;
        };
    }

    /**
     * Searches for races. If there is one, the cases must run in the process that this returns, where the race cannot
     * strike. Otherwise luck would decide which items it costs.
     */
    Optional<SubmissionProcess> calmIfRacy() {
        try {
            boolean racy = assignment.rubric().stream()
                    .flatMap(item -> item instanceof RubricItem.Races races ? finding(races).stream() : Stream.empty())
                    .anyMatch(found -> !found.evenWhenCalm() || found.failure().how() == Cause.WRONG);
            if (racy) {
                close(); // A new child disturbs nothing until it is told to.
            }
            return Optional.of(runs.submission()).filter(_ -> racy);
        } catch (UnavailableException withheldWithTheItem) {
            return Optional.empty();
        }
    }

    Item races(RubricItem.Races item, CaseResults cases) {
        Optional<Finding> found = finding(item);
        if (found.filter(each -> each.failure().part() == Part.DETAIL).isPresent()
                && cases.failedOwner(Part.DETAIL).isPresent()) {
            searches.remove(item.threads());
            found = search(item.threads()).find(failure -> failure.part() == Part.DETAIL);
        }
        if (found.isEmpty()) {
            RaceSearch search = search(item.threads());
            return Item.passed(
                    item,
                    search.sawWorkers()
                            ? "It is right under all " + search.schedules() + " schedules that the grader forced."
                            : "One thread does all the work, so nothing can race.");
        }
        Finding finding = found.get();
        Optional<RubricItem.Cases> other = cases.firstFailed().filter(_ -> finding.evenWhenCalm());
        if (other.isPresent()) {
            return Item.waitingFor(other.get(), item);
        }
        return finding.failure().isLimit() ? notObservable(item, finding.failure()) : race(item, finding);
    }

    Item lockFree(RubricItem.LockFree item) {
        RaceSearch search = search(item.threads());
        List<String> story;
        try {
            story = search.findLock();
        } catch (SubmissionFailure failure) {
            return failure.isLimit()
                    ? notObservable(item, failure)
                    : Item.failed(
                            item, "With one thread paused for a while, it never finishes.", failure.details(), "stuck");
        }
        if (!search.sawWorkers()) {
            return Item.notYet(item, "It counts once two threads share the work.", List.of(), null);
        }
        if (story.isEmpty()) {
            return Item.passed(item, "Wherever one thread is paused, the others finish their work.");
        }
        List<String> feedback = new ArrayList<>(ScheduledRuns.indented(story));
        feedback.add(
                "Whatever lets only one thread in at a time is a lock, a semaphore or a spin on a flag too. Make each"
                        + " update one atomic step, such as compareAndSet, and try again if another thread came first.");
        feedback.addAll(replay(item));
        return Item.notYet(
                item, "It uses a lock: while one thread is paused, the others cannot go on.", feedback, "lock");
    }

    Item parallelism(RubricItem.Parallelism item) {
        Trial trial = problem().onWorkers(item.shape(), item.threads());
        Optional<SubmissionFailure> failure = runs.run(trial, Kind.LOCKSTEP, item.threads());
        boolean racy = findings.values().stream().anyMatch(Optional::isPresent);
        if (failure.filter(SubmissionFailure::isLimit).isPresent()) {
            return notObservable(item, failure.get());
        }
        // Wrong minima, and a race, cost the points of their own items.
        if (failure.filter(each -> each.part() == Part.MAIN && !(racy && each.how() == Cause.WRONG))
                .isPresent()) {
            return Item.failed(item, trial, failure.get());
        }
        Profile profile = runs.profile();
        long work = Math.min(profile.work(), mostWork(item, profile.work()));
        Trial.Diagnosis mistake = work == profile.work()
                ? profile.mistake()
                : new Trial.Diagnosis(
                        "repeated-work",
                        format(
                                "the threads repeat each other's work. Together they do %.1f times what one does alone.",
                                MOST_EXTRA_WORK * profile.work() / work));
        // One decimal, so that the last few operations of a call cannot move the points.
        double speedup = Math.clamp(Math.round(10.0 * work / Math.max(1, profile.span())) / 10.0, 1, item.threads());
        List<String> hints = new ArrayList<>(List.of(
                "Likely mistake: " + mistake.words(),
                "Over time, with # working, ~ busy with something else, x waiting for a lock and . waiting:"));
        hints.addAll(ScheduledRuns.indented(profile.timeline()));
        hints.addAll(replay(item));
        String summary = format(
                "On %d threads, its work over its critical path allows a speedup of %.1f.", item.threads(), speedup);
        return Scoring.score(item, Observation.ofRatio(speedup, summary, mistake.name(), hints), null);
    }

    @Override
    public void close() {
        runs.submission().stop();
    }

    /** Work beyond what the problem needs may be padding, which one thread would do too, or it may be repeated. */
    private long mostWork(RubricItem.Parallelism item, long work) {
        if (work <= MOST_EXTRA_WORK * problem().operations(item.shape())
                || runs.run(problem().onWorkers(item.shape(), 1), Kind.LOCKSTEP, item.threads())
                        .filter(failure -> failure.part() == Part.MAIN)
                        .isPresent()) {
            return work;
        }
        return (long) (MOST_EXTRA_WORK * runs.profile().work());
    }

    private static Item race(RubricItem.Races item, Finding finding) {
        List<String> feedback = new ArrayList<>(finding.failure().details());
        if (!finding.story().isEmpty()) {
            feedback.add("The grader paused one thread while another ran, as any computer may:");
            feedback.addAll(ScheduledRuns.indented(finding.story()));
        }
        feedback.add(
                "Threads must not share a variable unless each test and update of it is one atomic step, or is under a"
                        + " lock. And the caller must wait for every thread before it reads their results.");
        feedback.addAll(replay(item));
        return Item.failed(
                item,
                "A race, on case " + finding.trial().name() + ". "
                        + finding.failure().reason(),
                feedback,
                finding.failure().how() == Cause.STUCK ? "deadlock" : "race");
    }

    private static Item notObservable(RubricItem item, SubmissionFailure failure) {
        return Item.withheld(item, "the grader could not watch this program's threads. " + failure.reason());
    }

    private static List<String> replay(RubricItem item) {
        return List.of(
                "To see this again:",
                "  gradus check --replay " + item.runSettings().getFirst());
    }

    private Optional<Finding> finding(RubricItem.Races item) {
        return findings.computeIfAbsent(
                item.threads(), threads -> search(threads).find(_ -> false));
    }

    private RaceSearch search(int threads) {
        return searches.computeIfAbsent(threads, _ -> new RaceSearch(problem(), runs, threads));
    }

    private ParallelProblem problem() {
        return (ParallelProblem) assignment.problem();
    }
}
