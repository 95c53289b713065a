package gradus.harness.matmul.bench;

import com.fasterxml.jackson.annotation.JsonValue;
import gradus.core.Words;
import gradus.core.matmul.Matrix;
import gradus.core.matmul.Matrix.Cells;
import java.util.List;
import java.util.SplittableRandom;
import java.util.stream.IntStream;

/**
 * What the timed matrices hold. All but the first are like those that people really multiply: the values of one row
 * span many powers of two, which tensor cores find hard. Below, x is standard normal.
 */
public enum InputKind {
    /** Uniform in [-1, 1). */
    UNIFORM,
    /** max(x, 0) times x: a layer's activations times its weights. */
    RELU,
    /** softmax(4x) of each row, times x: attention's weights times its values. */
    SOFTMAX,
    /** A Gaussian kernel matrix times x. */
    KERNEL,
    /** The lower triangle of x, times itself. */
    TRIANGULAR,
    /** exp(3x) times its transpose. */
    LOGNORMAL,
    /** A Gaussian kernel matrix times itself. */
    KERNEL_SQUARED;

    /** The kernel matrix is exp(-|p - q|²/2) for standard normal points with this many coordinates. */
    private static final int DIMENSIONS = 16;

    /** A row of A depends only on its number, so a product that is timed on fewer rows has the first of the same rows. */
    void fill(Matrix a, Matrix b, long seed) {
        long first = new SplittableRandom(seed).nextLong();
        Cells x = normal(first), y = normal(~first);
        switch (this) {
            case UNIFORM -> throw new IllegalArgumentException("Probe.UNIFORM makes these, also on ranks");
            case RELU -> {
                a.fill((i, p) -> Math.max(x.at(i, p), 0));
                b.fill(y);
            }
            case SOFTMAX -> {
                a.fill((i, p) -> Math.exp(4 * x.at(i, p)));
                double[] sums = IntStream.range(0, a.rows())
                        .mapToDouble(i -> IntStream.range(0, a.cols())
                                .mapToDouble(p -> a.get(i, p))
                                .sum())
                        .toArray();
                a.fill((i, p) -> a.get(i, p) / sums[i]);
                b.fill(y);
            }
            case KERNEL, KERNEL_SQUARED -> {
                Cells kernel = gaussianKernel(x, Math.max(a.rows(), Math.max(a.cols(), b.cols())));
                a.fill(kernel);
                b.fill(this == KERNEL ? y : kernel);
            }
            case TRIANGULAR -> List.of(a, b).forEach(both -> both.fill((row, col) -> col <= row ? x.at(row, col) : 0));
            case LOGNORMAL -> {
                a.fill((i, p) -> Math.exp(3 * x.at(i, p)));
                b.fill((p, j) -> Math.exp(3 * x.at(j, p)));
            }
        }
    }

    private static Cells normal(long seed) {
        return (row, col) -> new SplittableRandom(seed + ((long) row << 32) + col).nextGaussian();
    }

    private static Cells gaussianKernel(Cells x, int count) {
        Matrix points =
                Matrix.allocate("The kernel's points", count, DIMENSIONS).fill(x);
        return (p, q) -> {
            double squares = 0;
            for (int d = 0; d < DIMENSIONS; d++) {
                double difference = points.get(p, d) - points.get(q, d);
                squares += difference * difference;
            }
            return Math.exp(-squares / 2);
        };
    }

    @JsonValue
    @Override
    public String toString() {
        return Words.of(this);
    }
}
