package gradus.grading.internal;

import gradus.core.RunFailedException;
import gradus.core.UnavailableException;
import gradus.grading.internal.Grade.Item;
import gradus.grading.internal.Grade.Outcome;
import gradus.grading.internal.SubmissionFailure.Cause;
import gradus.grading.internal.child.ChildLoop;
import gradus.grading.internal.sandbox.Child;
import gradus.grading.internal.sandbox.ProcessTree;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.OptionalDouble;
import java.util.function.DoubleSupplier;
import java.util.function.LongSupplier;

/** Times a submission and its baseline in turn, in rounds of fresh JVMs. Every call has new inputs and is checked. */
final class SpeedTest {
    /** Shares of a round that each side's warm-up lasts at least. */
    private static final double OWN_WARM_UP = 0.3, BASELINE_WARM_UP = 0.15;

    private static final int FEWEST_PAIRS = 5;
    private static final int MOST_PAIRS = 200;

    private final Assignment assignment;
    private final RubricItem.Speed item;
    private final Mode mode;
    private final Candidate candidate;
    private final Fitness fitness;
    private final LongSupplier seeds;
    private final double roundSeconds;
    private final Samples samples = new Samples();
    private Trial latestTrial;

    SpeedTest(
            Assignment assignment,
            RubricItem.Speed item,
            Mode mode,
            Candidate candidate,
            Fitness fitness,
            LongSupplier seeds) {
        this.assignment = assignment;
        this.item = item;
        this.mode = mode;
        this.candidate = candidate;
        this.fitness = fitness;
        this.seeds = seeds;
        this.roundSeconds = assignment.limits().timing().toNanos() / 1e9;
        this.latestTrial = assignment.kind().timed(assignment, item.shape(), seeds.getAsLong());
    }

    /** Throws {@link SubmissionFailure} for {@link #latestTrial}. */
    Item run() {
        Optional<String> obstacle = fitness.obstacle(assignment.threads());
        SpeedScore score =
                new SpeedScore(assignment, item, samples, fitness.usableCores().size());
        boolean repeats = obstacle.isEmpty() && mode == Mode.STAFF;
        long start = System.nanoTime();
        try {
            round();
            if (repeats && score.isBorderline()) {
                do {
                    round();
                } while (score.isBorderline() && since(start) < 2.5 * roundSeconds);
            }
        } catch (UnavailableException e) {
            return Item.of(item, Outcome.WITHHELD, "Withheld, since " + e.getMessage(), List.of());
        } catch (SubmissionFailure failure) {
            if (failure.how() == Cause.TOO_SLOW && obstacle.isPresent()) {
                return Item.of(
                        item, Outcome.WITHHELD, "Withheld, since " + obstacle.get() + ".", List.of(failure.reason()));
            }
            throw failure;
        }
        return score.item(obstacle, candidate.uses());
    }

    Trial latestTrial() {
        return latestTrial;
    }

    private void round() {
        long start = System.nanoTime();
        candidate.close();
        Child own = candidate.child();
        try (Child baseline = candidate.startBaseline(item.baseline())) {
            own.greet();
            baseline.greet();
            long warming = System.nanoTime();
            if (samples.count() == 0) {
                assignment
                        .kind()
                        .probes(assignment, item.shape(), seeds.getAsLong())
                        .forEach(probe -> runOwn(probe, own));
            }
            warmUp(() -> runOwn(freshTrial(), own), warming, OWN_WARM_UP * roundSeconds);
            frozen(
                    own,
                    () -> warmUp(
                            () -> runBaseline(freshTrial(), baseline),
                            System.nanoTime(),
                            BASELINE_WARM_UP * roundSeconds));
            // Only now, so that the JIT compilers had the other cores.
            List<Integer> cores = fitness.usableCores();
            if (cores.size() > assignment.threads()) {
                own.processes().pin(cores.subList(0, assignment.threads()));
                baseline.processes().pin(cores.subList(0, assignment.threads()));
            }
            measure(own, baseline, cores, Math.max(roundSeconds - since(start), 0.4 * roundSeconds));
        }
    }

    /** Goes on past its time while calls still get faster, as they do until the JIT compiler has finished. */
    private void warmUp(DoubleSupplier call, long start, double seconds) {
        double best = Double.POSITIVE_INFINITY;
        boolean improving = true;
        while (since(start) < (improving ? roundSeconds : seconds)) {
            double latest = call.getAsDouble();
            improving = latest < 0.9 * best;
            best = Math.min(best, latest);
        }
    }

    private void measure(Child own, Child baseline, List<Integer> cores, double seconds) {
        double allocated = allocated(own);
        double ownCpu = own.processes().cpuSeconds();
        double ours = cpuSeconds(own, baseline);
        OptionalDouble busy = fitness.busySeconds(cores);
        long start = System.nanoTime();
        int pairs = 0;
        do {
            Trial trial = freshTrial();
            samples.own.add(runOwn(trial, own));
            frozen(own, () -> samples.baseline.add(runBaseline(trial, baseline)));
            pairs++;
        } while (pairs < MOST_PAIRS
                && (since(start) < seconds || (pairs < FEWEST_PAIRS && samples.ratio() > item.zero() / 2)));
        samples.wallSeconds += since(start);
        busy.ifPresent(before -> samples.foreignSeconds +=
                fitness.busySeconds(cores).orElse(before) - before - (cpuSeconds(own, baseline) - ours));
        samples.cpuSeconds += own.processes().cpuSeconds() - ownCpu;
        samples.allocatedBytes += allocated(own) - allocated;
    }

    private Trial freshTrial() {
        return assignment.kind().timed(assignment, item.shape(), seeds.getAsLong());
    }

    private double runOwn(Trial trial, Child own) {
        latestTrial = trial;
        return trial.run(own);
    }

    private double runBaseline(Trial trial, Child baseline) {
        try {
            return trial.runBaseline(baseline);
        } catch (SubmissionFailure e) {
            throw new RunFailedException("The baseline " + item.baseline() + " failed. " + e.reason(), e);
        }
    }

    /** So that no thread which the submission left running can slow the baseline. */
    private static void frozen(Child own, Runnable work) {
        ProcessTree processes = own.processes();
        processes.freeze();
        try {
            work.run();
        } finally {
            processes.thaw();
        }
    }

    /** The child's word, so it serves for hints only. */
    private static double allocated(Child own) {
        String bytes = own.call(ChildLoop.ALLOCATED).text();
        return bytes.matches("\\d+") ? Double.parseDouble(bytes) : 0;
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
