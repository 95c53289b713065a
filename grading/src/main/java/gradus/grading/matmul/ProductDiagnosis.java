package gradus.grading.matmul;

import gradus.core.matmul.Shape;
import java.util.Arrays;
import java.util.Optional;
import java.util.function.IntPredicate;
import java.util.function.IntToDoubleFunction;
import java.util.stream.IntStream;

/** Names a mistake only if it predicts the values that the wrong cells really hold. */
final class ProductDiagnosis {
    private static final int WITNESSES = 16;

    private final WrongCells cells;
    private final float[] a, b, c;
    private final int m, n, k;
    private final int[] wrong;
    private final int[] witnesses;

    private ProductDiagnosis(Attempt attempt) {
        Shape shape = attempt.input().shape();
        m = shape.m();
        n = shape.n();
        k = shape.k();
        a = attempt.a().values();
        b = attempt.b().values();
        c = attempt.c().values();
        cells = new WrongCells(attempt);
        int[] found = cells.find();
        int count = Math.min(WITNESSES, found.length);
        wrong = found;
        witnesses = IntStream.range(0, count)
                .map(at -> found[(int) ((long) at * found.length / count)])
                .toArray();
    }

    /** For uniform values. */
    static Optional<Mistake> of(Attempt attempt) {
        ProductDiagnosis diagnosis = new ProductDiagnosis(attempt);
        return diagnosis.wrong.length == 0
                ? Optional.empty()
                : diagnosis.unwritten().or(diagnosis::wrongSum);
    }

    /** For a submission that gets small integers of this shape right. */
    static Optional<Mistake> ofRightOnIntegers(Attempt attempt) {
        ProductDiagnosis diagnosis = new ProductDiagnosis(attempt);
        WrongCells cells = diagnosis.cells;
        if (diagnosis.all(
                index -> Math.abs(diagnosis.c[index] - cells.expected(index)) <= 0x1p-6 * cells.magnitude(index))) {
            return Optional.of(Mistake.PRECISION);
        }
        return diagnosis.all(index -> !Double.isFinite(cells.expected(index)))
                ? Optional.of(Mistake.SKIPPED_NON_FINITE)
                : Optional.empty();
    }

    private Optional<Mistake> unwritten() {
        IntPredicate blank = index -> Float.isNaN(c[index]) || c[index] == 0;
        if (!Arrays.stream(wrong).allMatch(blank)) {
            return Optional.empty();
        }
        if (IntStream.range(0, m * n).allMatch(blank)) {
            return Optional.of(Mistake.NOTHING_WRITTEN);
        }
        int rows = (int)
                IntStream.range(0, m).takeWhile(row -> !blank.test(row * n)).count();
        int cols =
                (int) IntStream.range(0, n).takeWhile(col -> !blank.test(col)).count();
        boolean edge = IntStream.range(0, m * n)
                .allMatch(index -> blank.test(index) == (index / n >= rows || index % n >= cols));
        return Optional.of(edge ? Mistake.EDGE : Mistake.GAPS);
    }

    private Optional<Mistake> wrongSum() {
        if (all(index -> cells.holds(index, sum(0, k, p -> (double) a[index / n * k + p] * b[index % n * k + p])))) {
            return Optional.of(Mistake.B_TRANSPOSED);
        }
        if (all(index -> cells.holds(index, sum(0, k, p -> (double) a[p * m + index / n] * b[p * n + index % n])))) {
            return Optional.of(Mistake.A_TRANSPOSED);
        }
        // Each cut costs k steps, so of a very long sum only the cuts near its end are tried.
        for (int cut = k - 1; cut >= Math.max(1, k - 1024); cut--) {
            int at = cut;
            if (all(index -> cells.holds(index, sum(0, at, p -> cells.term(index, p))))) {
                return Optional.of(Mistake.K_TAIL);
            }
            if (all(index -> cells.holds(index, sum(at, k, p -> cells.term(index, p))))) {
                return Optional.of(Mistake.K_OVERWRITTEN);
            }
        }
        return Optional.empty();
    }

    private boolean all(IntPredicate predicted) {
        return Arrays.stream(witnesses).allMatch(predicted);
    }

    private static double sum(int from, int to, IntToDoubleFunction term) {
        return IntStream.range(from, to).mapToDouble(term).sum();
    }
}
