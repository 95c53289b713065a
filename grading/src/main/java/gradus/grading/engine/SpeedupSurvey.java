package gradus.grading.engine;

import gradus.core.Deployment;
import gradus.core.Tier;
import gradus.core.UnavailableException;
import gradus.core.Variant.Role;
import gradus.core.matmul.MatmulVariant;
import gradus.grading.assignment.Assignment;
import gradus.grading.assignment.Baseline;
import gradus.grading.assignment.GradedProblem;
import gradus.grading.assignment.RubricItem;
import gradus.grading.assignment.Trial;
import gradus.grading.engine.CallTimer.Times;
import gradus.grading.engine.Grade.Outcome;
import gradus.grading.engine.SurveyPlan.Point;
import gradus.grading.sandbox.Child;
import gradus.grading.sandbox.SubmissionFailure;
import gradus.harness.Progress;
import gradus.harness.results.Coursework;
import gradus.harness.results.Measurement;
import gradus.harness.results.Result;
import gradus.harness.results.Status;
import gradus.harness.results.VariantFacts;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.SplittableRandom;
import java.util.function.DoubleSupplier;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/** Times the points of a {@link SurveyPlan} for a student's own report. Only code that has passed its check is timed. */
public final class SpeedupSurvey {
    public static final long SEED = 1;

    /** Why a point has no time. */
    private record Untimed(Status status, String reason) {}

    private final Grader grader;
    private final Assignment whole;
    private final Path submission;
    private final SplittableRandom seeds = new SplittableRandom(SEED);
    private final Map<Point, Times> times = new LinkedHashMap<>();
    private final Map<Point, Untimed> untimed = new HashMap<>();

    /** By the program's name. One wrong answer voids all the times of that program. */
    private final Map<String, Untimed> wrong = new HashMap<>();

    public SpeedupSurvey(Grader grader, Assignment whole, Path submission) {
        this.grader = grader;
        this.whole = whole;
        this.submission = submission;
    }

    /** The grade is that of the same submission. */
    public List<Result> run(SurveyPlan plan, Grade grade, Progress progress) {
        List<Point> points = plan.points();
        progress.expect(points.size());
        for (Point point : points) {
            if (point.role() == Role.RUNG) {
                progress.begin(point.toString());
                obstacle(point, grade).ifPresentOrElse(why -> untimed.put(point, why), () -> measure(point));
            }
        }
        // The others are there for comparison, so they are left out where there is nothing to compare.
        List<Point> own = times.keySet().stream().filter(this::isTimed).toList();
        for (Point point : points) {
            if (point.role() == Role.YARDSTICK && own.stream().anyMatch(point::isBeside)) {
                progress.begin(point.toString());
                measure(point);
            }
        }
        return points.stream()
                .filter(point -> times.containsKey(point) || untimed.containsKey(point))
                .filter(point -> isTimed(point) || !repeatsAReason(point, points))
                .map(point -> result(point, own))
                .toList();
    }

    private static Optional<Untimed> obstacle(Point point, Grade grade) {
        for (RubricItem judged : point.part().rubric()) {
            Grade.Item item = grade.items().stream()
                    .filter(each -> each.name().equals(judged.name()))
                    .findFirst()
                    .orElseThrow();
            boolean provesAnswers = judged instanceof RubricItem.Cases || judged instanceof RubricItem.Races;
            if (provesAnswers && item.outcome() == Outcome.FAILED) {
                return Optional.of(new Untimed(Status.FAILED, "it is timed once \"" + item.name() + "\" passes."));
            }
            if (judged instanceof RubricItem.Cases && item.outcome() == Outcome.WITHHELD) {
                return Optional.of(new Untimed(Status.SKIPPED, item.reason()));
            }
        }
        return point.part().language().timingObstacle().map(why -> new Untimed(Status.SKIPPED, why + "."));
    }

    private void measure(Point point) {
        try (SubmissionProcess process = grader.build(whole, point.part(), submission);
                PauseDetector pauses = new PauseDetector()) {
            Times measured = time(point, process, grader.batch.baselines());
            if (pauses.wasPaused()) {
                throw new UnavailableException("Gradus was paused during the timing.");
            }
            times.put(point, measured);
        } catch (UnavailableException e) {
            untimed.put(point, new Untimed(Status.SKIPPED, String.valueOf(e.getMessage())));
        } catch (SubmissionFailure failure) {
            boolean isLimit = failure.isLimit();
            untimed.put(point, new Untimed(isLimit ? Status.SKIPPED : Status.FAILED, failure.reason()));
            if (!isLimit) {
                wrong.putIfAbsent(point.name(), new Untimed(Status.FAILED, point + ": " + failure.reason()));
            }
        }
    }

    private Times time(Point point, SubmissionProcess process, Baselines baselines) {
        Assignment part = point.part();
        GradedProblem problem = part.problem();
        String baseline = point.baseline();
        try (Child child = baseline == null ? process.secondChild() : baselines.start(baseline, process)) {
            DoubleSupplier call;
            if (point.role() == Role.RUNG) {
                UnaryOperator<Trial> form =
                        baseline != null && problem.baseline(part, baseline) instanceof Baseline.Own own
                                ? own.sequential()
                                : UnaryOperator.identity();
                // The first probe misses no cell, while a timed call may be checked on a sample.
                form.apply(problem.probes(part, point.shape(), seeds.nextLong()).getFirst())
                        .run(child);
                call = () -> form.apply(problem.timed(part, point.shape(), seeds.nextLong()))
                        .run(child);
            } else {
                Trial same = problem.timed(part, point.shape(), seeds.nextLong());
                same.runBaseline(child);
                call = () -> same.repeatBaseline(child);
            }
            return CallTimer.time(child, call, part.threads(), part.limits().timing());
        }
    }

    private boolean isTimed(Point point) {
        return times.containsKey(point) && !wrong.containsKey(point.name());
    }

    private @Nullable Untimed whyUntimed(Point point) {
        return wrong.getOrDefault(point.name(), untimed.get(point));
    }

    /** A part that cannot be timed at all gets one row, and not one for each count of threads. */
    private boolean repeatsAReason(Point point, List<Point> points) {
        return points.stream()
                .takeWhile(earlier -> !earlier.equals(point))
                .anyMatch(earlier -> earlier.name().equals(point.name())
                        && earlier.problem().equals(point.problem())
                        && Objects.equals(whyUntimed(earlier), whyUntimed(point)));
    }

    private Result result(Point point, List<Point> own) {
        Untimed why = whyUntimed(point);
        Measurement measured = why == null ? measurement(point) : null;
        Double speedup = own.stream()
                .filter(other -> measured != null && other.problem().equals(point.problem()) && other.isSequential())
                .findFirst()
                .map(sequential -> measurement(sequential).medianSeconds()
                        / measurement(point).medianSeconds())
                .orElse(null);
        return new Result(
                Coursework.WORKLOAD,
                point.name(),
                new VariantFacts(Coursework.WORKLOAD, point.name(), point.role(), point.tier(), false),
                why == null ? Status.OK : why.status,
                why == null ? null : why.reason,
                point.tier() == Tier.MULTICORE ? point.part().threads() : 1,
                point.hasRanks() ? point.part().ranks() : null,
                null,
                point.problem(),
                point.idea(),
                null,
                measured,
                new Result.Ratios(null, speedup, null, null, null));
    }

    private Measurement measurement(Point point) {
        Times measured = Objects.requireNonNull(times.get(point));
        int ranks = point.part().ranks(),
                cores = Math.min(ranks, Runtime.getRuntime().availableProcessors());
        Deployment deployment = point.hasRanks()
                ? new Deployment(ranks, 1, "one process", 1, cores, point.tier().onGpu() ? ranks : 0, 0)
                : null;
        return new Measurement(
                        measured.seconds(),
                        false,
                        null,
                        new Measurement.Remarks(null, null, null, null, caveat(point), null),
                        null,
                        deployment)
                .disturbedBy(measured.busyCores());
    }

    private static @Nullable String caveat(Point point) {
        if (point.tier() == Tier.GPU) {
            return "timed with the data already on the GPU.";
        }
        if (point.tier() == Tier.MPI) {
            return "the ranks are threads of one process, so no message crosses a network.";
        }
        return point.tier() == Tier.MULTICORE
                        && point.part().problem().workload().equals(MatmulVariant.WORKLOAD)
                ? "a time includes the grader's copying of A, B and C, which is serial."
                : null;
    }
}
