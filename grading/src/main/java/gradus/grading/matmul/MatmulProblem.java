package gradus.grading.matmul;

import gradus.core.matmul.MatmulVariant;
import gradus.core.matmul.Shape;
import gradus.grading.assignment.Assignment;
import gradus.grading.assignment.GradedProblem;
import gradus.grading.assignment.Trial;
import gradus.grading.sandbox.Launch;
import gradus.grading.sandbox.SubmissionFailure;
import java.util.List;
import java.util.Locale;
import java.util.Optional;

/**
 * The cases, verdicts, shrinking and diagnosis of matmul, for any child that calls {@link MatmulChild#serve}.
 *
 * @param resident whether the clock leaves out loading and fetching. Only for code that cannot run then, as on a GPU
 */
public record MatmulProblem(boolean resident) implements GradedProblem {

    @Override
    public String workload() {
        return MatmulVariant.WORKLOAD;
    }

    @Override
    public Launch baseline(Assignment assignment, String rung) {
        return Launch.of(RungChild.class, rung, String.valueOf(assignment.ranks()), String.valueOf(resident));
    }

    @Override
    public void requireShape(String shape) {
        Shape.parse(shape);
    }

    @Override
    public List<String> suites() {
        return Suites.NAMES;
    }

    @Override
    public Optional<SubmissionFailure.Part> partJudgedBy(String suite) {
        return switch (suite) {
            case "shapes", "accuracy" -> Optional.of(SubmissionFailure.Part.MAIN);
            case "minima", "special" -> Optional.of(SubmissionFailure.Part.DERIVED);
            default -> Optional.empty();
        };
    }

    @Override
    public List<Trial> suite(Assignment assignment, String suite, long seed) {
        return trials(Suites.inputs(suite, assignment.threads(), seed));
    }

    @Override
    public List<Trial> probes(Assignment assignment, String shape, long seed) {
        return trials(Suites.probes(Shape.parse(shape), assignment.threads(), seed));
    }

    @Override
    public Trial timed(Assignment assignment, String shape, long seed) {
        return new MatmulTrial(
                new MatmulCase(InputPattern.UNIFORM, Shape.parse(shape), assignment.threads(), seed, false), resident);
    }

    @Override
    public Trial replay(Assignment assignment, String token) {
        return new MatmulTrial(MatmulCase.parse(token), resident);
    }

    @Override
    public long harnessBytes(String shape) {
        return Shape.parse(shape).bytes();
    }

    @Override
    public String rate(String shape, double seconds) {
        return String.format(Locale.ROOT, "%.1f GFLOP/s", Shape.parse(shape).flops() / seconds / 1e9);
    }

    private List<Trial> trials(List<MatmulCase> inputs) {
        return inputs.stream()
                .<Trial>map(input -> new MatmulTrial(input, resident))
                .toList();
    }
}
