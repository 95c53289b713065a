package gradus.grading.engine;

import gradus.grading.assignment.ParallelProblem;
import gradus.grading.assignment.Trial;
import gradus.grading.sandbox.SubmissionFailure;
import gradus.grading.sandbox.SubmissionFailure.Cause;
import gradus.grading.schedule.ScheduledCalls;
import gradus.grading.schedule.ScheduledCalls.Kind;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;

/**
 * Runs small cases under many schedules, and looks for a wrong answer or a lock. Inputs and schedules are the same in
 * every grading, so what is found once is found every time.
 */
final class RaceSearch {
    private static final int MOST_SCHEDULES = 200, FEWEST_SCHEDULES = 16, UNEVEN_SCHEDULES = 40;

    /** A larger shape gets as many schedules as fit in this many operations. */
    private static final long OPERATIONS_FOR_A_SHAPE = 800_000;

    private static final int MOST_PAUSED_SITES = 48;

    /**
     * A call that failed.
     *
     * @param story the accesses that raced, if they are known
     * @param evenWhenCalm whether the case also fails when no thread is ever paused
     */
    record Finding(Trial trial, SubmissionFailure failure, List<String> story, boolean evenWhenCalm) {}

    private final ParallelProblem problem;
    private final ScheduledRuns runs;
    private final int threads;

    /** The shape on which most threads were seen to work. */
    private String busiestShape = "";

    private int mostWorkers, schedules;

    RaceSearch(ParallelProblem problem, ScheduledRuns runs, int threads) {
        this.problem = problem;
        this.runs = runs;
        this.threads = threads;
    }

    /** The first failure that is not excused. It tries ever larger shapes, until enough threads have worked on them. */
    Optional<Finding> find(Predicate<SubmissionFailure> excused) {
        int searched = 0;
        for (String shape : problem.raceShapes()) {
            // A third worker is worth one more small shape, but only a program that has not shared its work needs a
            // large one.
            int enough = mostWorkers >= Math.min(threads, 3) ? 2 : 3;
            if (searched >= enough || (searched > 0 && problem.operations(shape) > OPERATIONS_FOR_A_SHAPE)) {
                break;
            }
            Trial first = problem.raceCase(shape, threads, 0);
            Optional<SubmissionFailure> inLockstep = runs.run(first, Kind.LOCKSTEP, threads);
            Optional<Finding> found = Optional.empty();
            if (inLockstep.map(SubmissionFailure::isSurvived).orElse(true) && hasWorkers(shape)) {
                searched++;
                found = disturb(shape, threads, MOST_SCHEDULES, excused);
                if (found.isEmpty() && searched == 1) {
                    // Uneven shares take other paths. What is always wrong on them is for the cases to charge.
                    found = disturb(shape, 2 * threads - 1, UNEVEN_SCHEDULES, excused)
                            .filter(each -> !each.evenWhenCalm);
                }
            }
            found = found.or(
                    () -> inLockstep.filter(excused.negate()).map(failure -> finding(first, failure, List.of())));
            if (found.isPresent()) {
                // What was searched so far stands, if a larger shape is too slow on the scheduler.
                return found.filter(each -> !each.failure.isLimit() || schedules < FEWEST_SCHEDULES);
            }
        }
        return Optional.empty();
    }

    int schedules() {
        return schedules;
    }

    /** Whether the work was ever shared. It is known after {@link #find} or {@link #findLock}. */
    boolean sawWorkers() {
        return mostWorkers > 1;
    }

    /** The story of a thread that keeps the others out while it is paused; empty if there is none. */
    List<String> findLock() {
        for (String shape : problem.raceShapes()) {
            if (!sawWorkers()) {
                observe(problem.raceCase(shape, threads, 0), Kind.LOCKSTEP, threads);
                hasWorkers(shape);
            }
        }
        if (!sawWorkers()) {
            return List.of();
        }
        for (int index = 0; index < 2 * ScheduledCalls.LEARNING_CALLS; index++) {
            observe(problem.raceCase(busiestShape, threads, index), Kind.DISTURBED, index);
        }
        int sites = Math.min(Integer.parseInt(runs.ask(ScheduledCalls.SITES)), MOST_PAUSED_SITES);
        for (int site = 0; site < sites; site++) {
            observe(problem.raceCase(busiestShape, threads, site), Kind.PAUSED, site);
            List<String> story = runs.observed();
            if (story.size() > 1) {
                return story;
            }
        }
        return List.of();
    }

    /** A wrong answer is another item's business, but a failure that ends the child ends the search too. */
    private void observe(Trial trial, Kind schedule, int number) {
        runs.run(trial, schedule, number)
                .filter(failure -> !failure.isSurvived())
                .ifPresent(failure -> {
                    throw failure;
                });
    }

    private boolean hasWorkers(String shape) {
        int workers = runs.profile().workers();
        if (workers > mostWorkers) {
            mostWorkers = workers;
            busiestShape = shape;
        }
        return workers > 1;
    }

    private Optional<Finding> disturb(String shape, int asked, int most, Predicate<SubmissionFailure> excused) {
        long count = Math.clamp(OPERATIONS_FOR_A_SHAPE / problem.operations(shape), FEWEST_SCHEDULES, most);
        for (int index = 0; index < count; index++) {
            schedules++;
            Trial trial = problem.raceCase(shape, asked, index);
            Optional<SubmissionFailure> failure = runs.run(trial, Kind.DISTURBED, index);
            if (failure.filter(each -> !each.isSurvived()).isPresent()) {
                return failure.map(each -> finding(trial, each, List.of()));
            }
            boolean collided = Boolean.parseBoolean(runs.ask(ScheduledCalls.COLLIDED));
            if (collided || failure.filter(excused.negate()).isPresent()) {
                List<String> lines = runs.observed(), story = lines.subList(1, lines.size());
                return Optional.of(
                        collided
                                ? new Finding(trial, new SubmissionFailure(Cause.WRONG, lines.getFirst()), story, false)
                                : finding(trial, failure.orElseThrow(), story));
            }
        }
        return Optional.empty();
    }

    private Finding finding(Trial trial, SubmissionFailure failure, List<String> story) {
        return new Finding(
                trial,
                failure,
                story,
                failure.isLimit() || runs.run(trial, Kind.CALM, 0).isPresent());
    }
}
