package gradus.grading.engine;

import gradus.core.RunFailedException;
import gradus.core.UnavailableException;
import gradus.grading.assignment.Assignment;
import gradus.grading.assignment.Baseline;
import gradus.grading.assignment.RubricItem;
import gradus.grading.assignment.Trial;
import gradus.grading.child.ChildLoop;
import gradus.grading.engine.Grade.Item;
import gradus.grading.sandbox.Child;
import gradus.grading.sandbox.ProcessTree;
import gradus.grading.sandbox.SubmissionFailure;
import gradus.grading.sandbox.SubmissionFailure.Cause;
import gradus.platform.OtherPrograms;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.OptionalDouble;
import java.util.function.DoubleSupplier;

/** Times a submission and its baseline in turn, in rounds of fresh JVMs. Each of its calls has new inputs, and is checked. */
final class SpeedMeasurement {
    /** How near the scale a ratio must be to get a second round, and a third. One JVM can be twice as slow as the next. */
    private static final double SECOND_ROUND = 2, THIRD_ROUND = 1.15;

    /** The share of a round in which the JIT compilers may still use every core. */
    private static final double UNPINNED = 0.15;

    private static final int FEWEST_PAIRS = 3, WARMING_CALLS = 3;

    private final Assignment assignment;
    private final RubricItem.Speed item;
    private final SubmissionProcess submission;
    private final Grader.Batch batch;
    private final Baseline beside;
    private final OtherPrograms others;
    private final double roundSeconds;
    private final TimingSamples samples = new TimingSamples();
    private Trial latestTrial;

    SpeedMeasurement(RubricItem.Speed item, SubmissionProcess submission, Grader.Batch batch) {
        this.item = item;
        this.submission = submission;
        this.batch = batch;
        assignment = submission.assignment;
        beside = assignment.problem().baseline(assignment, item.baseline());
        others = batch.conditions().others();
        roundSeconds = assignment.limits().timing().toNanos() / 1e9;
        latestTrial = freshTrial();
    }

    /** Throws {@link SubmissionFailure} for {@link #latestTrial}. */
    Item run() {
        Optional<String> obstacle = batch.conditions().obstacle(assignment.threads());
        // On too few cores a student is still timed, as a rough guide.
        Optional<String> untimed =
                assignment.language().timingObstacle().or(() -> obstacle.filter(_ -> batch.mode() == Mode.STAFF));
        if (untimed.isPresent()) {
            checkAnswers();
            return Item.withheld(item, untimed.get() + ".");
        }
        SpeedScore score =
                new SpeedScore(assignment, item, samples, others.usableCores().size());

        long start = System.nanoTime();
        try (PauseDetector pauses = new PauseDetector()) {
            round();
            if (batch.mode() == Mode.STAFF && !(beside instanceof Baseline.Absent) && score.isWithin(SECOND_ROUND)) {
                round();
                boolean hasTime = since(start) < 2.5 * roundSeconds;
                if (hasTime && score.isWithin(THIRD_ROUND)) {
                    round();
                }
            }
            if (pauses.wasPaused()) {
                return Item.withheld(item, "the grader was paused during the timing.");
            }
        } catch (UnavailableException e) {
            return Item.withheld(item, String.valueOf(e.getMessage()));
        } catch (SubmissionFailure failure) {
            if (failure.how() == Cause.TOO_SLOW && obstacle.isPresent()) {
                return Item.withheld(item, obstacle.get() + ".");
            }
            throw failure;
        }
        return beside instanceof Baseline.Absent absent ? score.guide(absent) : score.item(obstacle, submission.uses());
    }

    /** Judges the answers on the timed shape, without a clock. A program that is too slow for that has not failed. */
    void checkAnswers() {
        if (assignment.language().timingObstacle().isPresent()) {
            return;
        }
        submission.stop(); // It may have seen a hidden shape.
        try {
            runProbes(submission.child());
        } catch (SubmissionFailure failure) {
            if (failure.how() != Cause.TOO_SLOW) {
                throw failure;
            }
        }
    }

    private void runProbes(Child own) {
        assignment
                .problem()
                .probes(assignment, item.shape(), Examination.newSeed())
                .forEach(probe -> runOwn(probe, own));
    }

    Trial latestTrial() {
        return latestTrial;
    }

    private void round() {
        long start = System.nanoTime();
        submission.stop();
        Child own = submission.child();
        // However fast it is, we keep it busy for this long.
        own.setTimeLeft(own.timeLeft().plus(assignment.limits().timing().multipliedBy(2)));
        try (Child baseline = batch.baselines().start(item.baseline(), submission)) {
            own.greet();
            baseline.greet();
            // A baseline has nothing to gain from remembering an answer, so one checked input is enough for it.
            Trial same =
                    beside instanceof Baseline.Own itself ? itself.sequential().apply(freshTrial()) : freshTrial();
            frozen(own, () -> ofBaseline(same, () -> same.runBaseline(baseline)));
            DoubleSupplier again = () -> frozen(own, () -> ofBaseline(same, () -> same.repeatBaseline(baseline)));
            if (samples.count() == 0) {
                runProbes(own);
                // The probes have warmed the submission. A colder baseline would flatter it, and settle later.
                long catchingUp = System.nanoTime();
                for (int call = 0; call < WARMING_CALLS && since(catchingUp) < UNPINNED * roundSeconds; call++) {
                    double _ = again.getAsDouble();
                }
            }
            List<Integer> cores = others.usableCores();
            if (cores.size() > assignment.threads()) {
                long warming = System.nanoTime();
                while (since(warming) < UNPINNED * roundSeconds) {
                    runOwn(freshTrial(), own);
                    double _ = again.getAsDouble();
                }
                own.processes().pin(cores.subList(0, assignment.threads()));
                baseline.processes().pin(cores.subList(0, assignment.threads()));
            }

            double ours = cpuSeconds(own, baseline);
            OptionalDouble busy = others.busySeconds(cores);
            long measuring = System.nanoTime();
            alternate(own, again, Math.max(roundSeconds - since(start), roundSeconds / 2));
            samples.wallSeconds += since(measuring);
            double byUs = cpuSeconds(own, baseline) - ours;
            busy.ifPresent(before ->
                    samples.foreignSeconds += others.busySeconds(cores).orElse(before) - before - byUs);
        }
    }

    /**
     * Goes on, for up to twice its time, while either side still gets faster, as it does until it is compiled. A
     * student waits for the result, so a check stops after half its time if both sides have settled.
     */
    private void alternate(Child own, DoubleSupplier baseline, double seconds) {
        long start = System.nanoTime();
        List<Reading> readings = new ArrayList<>(List.of(Reading.of(own, 0)));
        boolean unfinished;
        do {
            boolean improving = improves(samples.own, runOwn(freshTrial(), own));
            improving |= improves(samples.baseline, baseline.getAsDouble());
            readings.add(Reading.of(own, readings.getLast().callSeconds + samples.own.getLast()));
            boolean tooFew = readings.size() <= FEWEST_PAIRS && samples.ratio() > item.zero() / SECOND_ROUND;
            double share = improving ? 2 : batch.mode() == Mode.STUDENT && samples.haveSettled() ? 0.5 : 1;
            unfinished = tooFew || since(start) < share * seconds;
        } while (unfinished);

        // The first half holds the JIT compilers' work, and the vectors that were boxed until they had done it.
        int half = (readings.size() - 1) / 2;
        Reading from = readings.get(half);
        Reading to = readings.getLast();
        samples.coresUsed = (to.cpuSeconds - from.cpuSeconds) / (to.callSeconds - from.callSeconds);
        samples.bytesPerCall = (to.allocatedBytes - from.allocatedBytes) / (readings.size() - 1 - half);
    }

    /** Adds a sample, and tells whether it clearly beats all before it. */
    static boolean improves(List<Double> earlier, double seconds) {
        boolean best = earlier.stream().allMatch(other -> seconds < 0.9 * other);
        earlier.add(seconds);
        return best;
    }

    /** Running totals of the submission. The bytes are the child's word, so they serve for hints only. */
    private record Reading(double callSeconds, double cpuSeconds, double allocatedBytes) {
        static Reading of(Child own, double callSeconds) {
            String bytes = own.call(ChildLoop.ALLOCATED).text();
            return new Reading(
                    callSeconds, own.processes().cpuSeconds(), bytes.matches("\\d+") ? Double.parseDouble(bytes) : 0);
        }
    }

    private Trial freshTrial() {
        return assignment.problem().timed(assignment, item.shape(), Examination.newSeed());
    }

    private double runOwn(Trial trial, Child own) {
        latestTrial = trial;
        return trial.run(own);
    }

    private double ofBaseline(Trial trial, DoubleSupplier call) {
        try {
            return call.getAsDouble();
        } catch (SubmissionFailure e) {
            if (beside instanceof Baseline.Own) {
                latestTrial = trial;
                throw e;
            }
            throw new RunFailedException("The baseline " + item.baseline() + " failed. " + e.reason(), e);
        }
    }

    /** So that no thread which the submission left running can slow the baseline. */
    private static double frozen(Child own, DoubleSupplier work) {
        ProcessTree processes = own.processes();
        processes.freeze();
        try {
            return work.getAsDouble();
        } finally {
            processes.thaw();
        }
    }

    private static double cpuSeconds(Child own, Child baseline) {
        Duration parent = ProcessHandle.current().info().totalCpuDuration().orElse(Duration.ZERO);
        return parent.toNanos() / 1e9
                + own.processes().cpuSeconds()
                + baseline.processes().cpuSeconds();
    }

    private static double since(long start) {
        return (System.nanoTime() - start) / 1e9;
    }
}
