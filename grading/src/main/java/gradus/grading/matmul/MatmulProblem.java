package gradus.grading.matmul;

import gradus.core.BadInputException;
import gradus.core.matmul.MatmulVariant;
import gradus.core.matmul.Shape;
import gradus.core.matmul.SimulatedProduct;
import gradus.grading.assignment.Assignment;
import gradus.grading.assignment.Baseline;
import gradus.grading.assignment.CountedProblem;
import gradus.grading.assignment.GpuMeasure;
import gradus.grading.assignment.ParallelProblem;
import gradus.grading.assignment.Trial;
import gradus.grading.sandbox.Launch;
import gradus.grading.sandbox.SubmissionFailure.Part;
import java.util.List;
import java.util.Locale;
import java.util.stream.Stream;

/**
 * The cases, verdicts, shrinking and diagnosis of matmul, for any child that makes a {@link MatmulCall}.
 *
 * @param resident whether the clock leaves out loading and fetching. Only for code that cannot run then, as on a GPU
 * @param workers what shares the product: "threads", or else "ranks" or "GPUs", of which an assignment has {@code ranks}
 */
public record MatmulProblem(boolean resident, String workers) implements ParallelProblem, CountedProblem {

    @Override
    public String workload() {
        return MatmulVariant.WORKLOAD;
    }

    @Override
    public List<String> baselines() {
        return Stream.concat(ParallelProblem.super.baselines().stream(), Stream.of(GivenKernel.NAME))
                .toList();
    }

    @Override
    public String describeBaseline(String name) {
        return name.equals(GivenKernel.NAME)
                ? "the course's `Kernel` on a band of rows for each core"
                : ParallelProblem.super.describeBaseline(name);
    }

    @Override
    public Baseline baseline(Assignment assignment, String rung) {
        if (rung.equals(GivenKernel.NAME)) {
            return new Baseline.Built(GivenKernel::build);
        }
        return new Baseline.Rung(Launch.of(
                RungChild.class,
                rung,
                String.valueOf(assignment.threads()),
                String.valueOf(assignment.ranks()),
                String.valueOf(resident)));
    }

    @Override
    public List<Suite> suites() {
        return List.of(
                new Suite("shapes", "C on awkward sizes, from 1 to very long and thin", Part.MAIN),
                new Suite("accuracy", "C to full float precision", Part.MAIN),
                new Suite("minima", "the two minima, wherever they lie, ties included", Part.DERIVED),
                new Suite("special", "NaN, infinities and signed zeros", Part.DERIVED),
                new Suite("threads", "1 to 16 " + workers + ", even more than there are rows", null));
    }

    @Override
    public String describeShape(String shape) {
        Shape sizes = Shape.parse(shape);
        return "matrices of " + sizes.m() + "×" + sizes.k() + " and " + sizes.k() + "×" + sizes.n() + " (`" + shape
                + "`)";
    }

    @Override
    public List<Trial> suite(Assignment assignment, String suite, long seed) {
        return new Suites(
                        this, usualWorkers(assignment), seed, suiteNamed(suite).judges() == Part.MAIN)
                .named(suite);
    }

    @Override
    public List<Trial> probes(Assignment assignment, String shape, long seed) {
        return new Suites(this, usualWorkers(assignment), seed, false).probes(shape);
    }

    @Override
    public Trial timed(Assignment assignment, String shape, long seed) {
        return trial(InputPattern.UNIFORM, shape, usualWorkers(assignment), seed);
    }

    @Override
    public Trial onWorkers(String shape, int count) {
        return trial(InputPattern.UNIFORM, shape, count, 1);
    }

    @Override
    public long operations(String shape) {
        return (long) (Shape.parse(shape).flops() / 2);
    }

    @Override
    public List<String> raceShapes() {
        return List.of("8x4x4", "72x72x4", "2600x2x2", "300x300x24", "1100x1100x4", "4096x512x64");
    }

    /** Mostly random values, whose two minima may fall to any threads; sometimes ties, and minima that keep falling. */
    @Override
    public Trial raceCase(String shape, int threads, int index) {
        InputPattern pattern = switch (index % 7) {
            case 2 -> InputPattern.CONTENDED;
            case 4 -> InputPattern.INTEGERS;
            case 6 -> index % 2 == 0 ? InputPattern.APART : InputPattern.ENDS;
            default -> InputPattern.UNIFORM;
        };
        return trial(pattern, shape, threads, index);
    }

    @Override
    public Trial replay(Assignment assignment, String token) {
        return new MatmulTrial(MatmulCase.parse(this, token));
    }

    @Override
    public long harnessBytes(String shape) {
        return Shape.parse(shape).bytes();
    }

    @Override
    public Work work(String shape) {
        return new Work(Shape.parse(shape).flops() / 1e9, "GFLOP/s");
    }

    @Override
    public String rate(String shape, double seconds) {
        return String.format(Locale.ROOT, "%.1f GFLOP/s", Shape.parse(shape).flops() / seconds / 1e9);
    }

    @Override
    public List<String> countBaselines() {
        return RungCounts.RUNGS;
    }

    @Override
    public void requireCountable(String shape) {
        if (!SimulatedProduct.isQuick(Shape.parse(shape))) {
            throw new BadInputException("The shape " + shape + " would take too long on the simulated GPU. Try 256.");
        }
    }

    @Override
    public String describeCount(String baseline) {
        return "the count of the kernel " + baseline;
    }

    @Override
    public long countBaseline(String baseline, String shape, GpuMeasure measure) {
        return measure.of(RungCounts.of(baseline, Shape.parse(shape)));
    }

    private int usualWorkers(Assignment assignment) {
        return workers.equals("threads") ? assignment.threads() : assignment.ranks();
    }

    private Trial trial(InputPattern pattern, String shape, int count, long seed) {
        return new MatmulTrial(new MatmulCase(this, pattern, Shape.parse(shape), count, seed, false));
    }
}
