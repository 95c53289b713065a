package gradus.grading.matmul;

import gradus.core.matmul.Shape;
import java.util.stream.IntStream;

/** Says where a C that has failed is wrong. The verdict itself is the harness's. */
record WrongCells(Attempt attempt) {
    /** About a tenth of a second. */
    private static final double MOST_FLOPS = 1e8;

    /** Indices in ascending order. Of a large product it looks at evenly spread cells, the last among them. */
    int[] find() {
        Shape shape = attempt.input().shape();
        int last = shape.m() * shape.n() - 1;
        int stride = (int) (shape.flops() / MOST_FLOPS) | 1;
        return IntStream.rangeClosed(0, last / stride)
                .map(step -> last % stride + step * stride)
                .filter(this::isWrong)
                .toArray();
    }

    boolean isWrong(int index) {
        return !holds(index, expected(index));
    }

    double expected(int index) {
        return IntStream.range(0, attempt.a().cols())
                .mapToDouble(p -> term(index, p))
                .reduce(0, Double::sum);
    }

    double term(int index, int p) {
        int n = attempt.c().cols();
        return (double) attempt.a().get(index / n, p) * attempt.b().get(p, index % n);
    }

    /** Whether the cell is this value, but for rounding. */
    boolean holds(int index, double value) {
        float found = attempt.c().values()[index];
        return Double.isFinite(value) ? Math.abs(found - value) <= tolerance(index) : Double.compare(found, value) == 0;
    }

    double magnitude(int index) {
        return IntStream.range(0, attempt.a().cols())
                .mapToDouble(p -> Math.abs(term(index, p)))
                .sum();
    }

    private double tolerance(int index) {
        int k = attempt.a().cols();
        double roundoffs = attempt.input().pattern() == InputPattern.INTEGERS
                ? 0
                : attempt.input().pattern() == InputPattern.MANTISSA ? 16 : k + 16;
        return roundoffs * 0x1p-24 * magnitude(index) + k * (double) Float.MIN_VALUE;
    }
}
