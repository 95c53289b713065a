package gradus.harness.matmul.bench;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonInclude.Include;
import gradus.core.Settings;
import gradus.core.Variant;
import gradus.core.matmul.MatmulVariant;
import gradus.core.matmul.Shape;
import gradus.harness.bench.Budget;
import gradus.harness.bench.Workload;
import gradus.harness.results.Measurement;
import gradus.harness.results.Positive;
import gradus.harness.results.Problem;
import org.jspecify.annotations.Nullable;

/**
 * A product of seeded matrices. The components are JSON keys.
 *
 * @param inputs null stands for uniform values, and is left out of the JSON
 */
public record SeededProduct(
        @Positive int m,
        @Positive int n,
        @Positive int k,
        @JsonInclude(Include.NON_NULL) @Nullable InputKind inputs) implements Problem, Workload.Input {

    /** Checking this many operations on one slow core takes as long as checking one byte. */
    private static final double FLOPS_PER_BYTE = 200;

    public SeededProduct {
        inputs = inputs == InputKind.UNIFORM ? null : inputs;
    }

    public SeededProduct(Shape shape, @Nullable InputKind inputs) {
        this(shape.m(), shape.n(), shape.k(), inputs);
    }

    public SeededProduct(Shape shape) {
        this(shape, null);
    }

    public Shape shape() {
        return new Shape(m, n, k);
    }

    /** Operations for each byte of A, B and C. */
    public double intensity() {
        return work() * 1e9 / (Float.BYTES * ((double) m * k + (double) k * n + (double) m * n));
    }

    @Override
    public String sizes() {
        return m + "x" + n + "x" + k;
    }

    /** The side of a cube of as much work. */
    @Override
    public double size() {
        return Math.cbrt((double) m * n * k);
    }

    @Override
    public double work() {
        return 2.0 * m * n * k / 1e9;
    }

    @Override
    public String unit() {
        return GFLOPS;
    }

    @Override
    public String options() {
        return inputs == null ? "" : inputs + " inputs";
    }

    @Override
    public String titleOfShare(int workers) {
        return (m % workers == 0 ? Integer.toString(m / workers) : m + "/" + workers)
                + title().substring(title().indexOf('x'));
    }

    @Override
    public Problem problem() {
        return this;
    }

    @Override
    public Measurement measure(Variant variant, Settings settings, long seed, Budget budget) {
        return Stopwatch.measure((MatmulVariant) variant, this, settings, seed, budget);
    }

    /** A distributed run is never cut short, so its arithmetic counts too. */
    @Override
    public long bytes(Variant variant) {
        return shape().bytes() + (variant.traits().distributed() ? (long) (shape().flops() / FLOPS_PER_BYTE) : 0);
    }
}
