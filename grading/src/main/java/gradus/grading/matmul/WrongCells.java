package gradus.grading.matmul;

import java.util.Arrays;
import java.util.Optional;
import java.util.function.IntPredicate;
import java.util.function.IntToDoubleFunction;
import java.util.stream.DoubleStream;
import java.util.stream.IntStream;

/**
 * Says where a C that has failed is wrong, and why. It names a mistake only if that predicts the values that the wrong
 * cells really hold. The verdict itself is the harness's.
 */
final class WrongCells {
    /** About a tenth of a second. */
    private static final double MOST_FLOPS = 1e8;

    private static final int WITNESSES = 16;

    /** In ascending order. Of a large product it looks at evenly spread cells, the last among them. */
    final int[] indices;

    private final float[] a, b, c;
    private final int m, n, k;
    private final double roundoffs;

    WrongCells(Attempt attempt) {
        a = attempt.a.values();
        b = attempt.b.values();
        c = attempt.c.values();
        m = attempt.c.rows();
        n = attempt.c.cols();
        k = attempt.a.cols();
        InputPattern pattern = attempt.input.pattern();
        roundoffs = pattern == InputPattern.INTEGERS ? 0 : pattern == InputPattern.MANTISSA ? 16 : k + 16;
        int last = m * n - 1, stride = (int) (attempt.input.shape().flops() / MOST_FLOPS) | 1;
        indices = IntStream.rangeClosed(0, last / stride)
                .map(step -> last % stride + step * stride)
                .filter(this::isWrong)
                .toArray();
    }

    boolean isWrong(int index) {
        return !holds(index, expected(index));
    }

    double expected(int index) {
        return terms(index, 0, k).reduce(0, Double::sum);
    }

    /** For uniform values. */
    Optional<Mistake> mistake() {
        return indices.length == 0 ? Optional.empty() : unwritten().or(this::wrongSum);
    }

    /** For a submission that gets small integers of this shape right. */
    Optional<Mistake> whenRightOnIntegers() {
        if (all(index -> Math.abs(c[index] - expected(index)) <= 0x1p-6 * magnitude(index))) {
            return Optional.of(Mistake.PRECISION);
        }
        return Optional.of(Mistake.SKIPPED_NON_FINITE).filter(_ -> all(index -> !Double.isFinite(expected(index))));
    }

    private Optional<Mistake> unwritten() {
        IntPredicate blank = index -> Float.isNaN(c[index]) || c[index] == 0;
        if (!Arrays.stream(indices).allMatch(blank)) {
            return Optional.empty();
        }
        if (IntStream.range(0, m * n).allMatch(blank)) {
            return Optional.of(Mistake.NOTHING_WRITTEN);
        }
        long rows = IntStream.range(0, m).takeWhile(row -> !blank.test(row * n)).count();
        long cols = IntStream.range(0, n).takeWhile(blank.negate()).count();
        boolean edge = IntStream.range(0, m * n)
                .allMatch(index -> blank.test(index) == (index / n >= rows || index % n >= cols));
        return Optional.of(edge ? Mistake.EDGE : Mistake.GAPS);
    }

    private Optional<Mistake> wrongSum() {
        if (all(index -> holds(index, sum(p -> (double) a[index / n * k + p] * b[index % n * k + p])))) {
            return Optional.of(Mistake.B_TRANSPOSED);
        }
        if (all(index -> holds(index, sum(p -> (double) a[p * m + index / n] * b[p * n + index % n])))) {
            return Optional.of(Mistake.A_TRANSPOSED);
        }
        // Each cut costs k steps, so of a very long sum only the cuts near its end are tried.
        for (int cut = k - 1; cut >= Math.max(1, k - 1024); cut--) {
            int at = cut;
            if (all(index -> holds(index, terms(index, 0, at).sum()))) {
                return Optional.of(Mistake.K_TAIL);
            }
            if (all(index -> holds(index, terms(index, at, k).sum()))) {
                return Optional.of(Mistake.K_OVERWRITTEN);
            }
        }
        return Optional.empty();
    }

    /** Asks a few evenly spread wrong cells. */
    private boolean all(IntPredicate predicted) {
        int count = Math.min(WITNESSES, indices.length);
        return IntStream.range(0, count)
                .allMatch(at -> predicted.test(indices[(int) ((long) at * indices.length / count)]));
    }

    /** Whether the cell is this value, but for rounding. */
    private boolean holds(int index, double value) {
        return Double.isFinite(value)
                ? Math.abs(c[index] - value) <= roundoffs * 0x1p-24 * magnitude(index) + k * (double) Float.MIN_VALUE
                : Double.compare(c[index], value) == 0;
    }

    private double magnitude(int index) {
        return terms(index, 0, k).map(Math::abs).sum();
    }

    private DoubleStream terms(int index, int from, int to) {
        return IntStream.range(from, to).mapToDouble(p -> (double) a[index / n * k + p] * b[p * n + index % n]);
    }

    private double sum(IntToDoubleFunction term) {
        return IntStream.range(0, k).mapToDouble(term).sum();
    }
}
