package gradus.grading.matmul;

import gradus.core.Workload;
import gradus.core.matmul.Shape;
import gradus.grading.engine.Assignment;
import gradus.grading.engine.Kind;
import gradus.grading.engine.Trial;
import gradus.grading.sandbox.Launch;
import java.util.List;
import java.util.Locale;

/**
 * The cases, verdicts, shrinking and diagnosis of any matmul interface. A subclass only builds a child that calls
 * {@link MatmulChild#serve}.
 */
public abstract class MatmulKind implements Kind {

    /** Whether the clock leaves out loading and fetching. Only for code that cannot run then, such as a GPU kernel. */
    protected boolean resident() {
        return false;
    }

    @Override
    public final Workload workload() {
        return Workload.MATMUL;
    }

    @Override
    public Launch baseline(Assignment assignment, String rung) {
        return Launch.of(RungChild.class, rung, String.valueOf(assignment.ranks()), String.valueOf(resident()));
    }

    @Override
    public final void requireShape(String shape) {
        Shape.parse(shape);
    }

    @Override
    public final List<String> suites() {
        return Suites.NAMES;
    }

    @Override
    public final List<Trial> suite(Assignment assignment, String suite, long seed) {
        return trials(Suites.inputs(suite, assignment.threads(), seed));
    }

    @Override
    public final List<Trial> probes(Assignment assignment, String shape, long seed) {
        return trials(Suites.probes(Shape.parse(shape), assignment.threads(), seed));
    }

    @Override
    public final Trial timed(Assignment assignment, String shape, long seed) {
        return new MatmulTrial(
                new Input(Pattern.UNIFORM, Shape.parse(shape), assignment.threads(), seed, false), resident());
    }

    @Override
    public final Trial replay(Assignment assignment, String token) {
        return new MatmulTrial(Input.parse(token), resident());
    }

    @Override
    public final long harnessBytes(String shape) {
        return Shape.parse(shape).bytes();
    }

    @Override
    public final String rate(String shape, double seconds) {
        return String.format(Locale.ROOT, "%.1f GFLOP/s", Shape.parse(shape).flops() / seconds / 1e9);
    }

    private List<Trial> trials(List<Input> inputs) {
        return inputs.stream()
                .<Trial>map(input -> new MatmulTrial(input, resident()))
                .toList();
    }
}
