package gradus.harness.matmul;

import gradus.core.matmul.Matrix;
import gradus.core.matmul.Operand;
import gradus.core.matmul.Shape;
import gradus.harness.Doubt;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.stream.IntStream;

/** Finds the reasons why a product that is within the worst-case limit may still be of little use. */
final class ProductDoubts {
    /** A larger relative error has cost half of float32's 24 bits. */
    private static final double LARGE_ERROR = 0x1p-12;

    private ProductDoubts() {}

    /**
     * The doubts that a comparison leaves.
     *
     * @param limit the share of |A||B| that a cell's error was held to
     * @param overflowed the cells of all of C that are known to have overflowed, compared or not
     * @param inputsRounded whether the inputs had more digits than float32 kept of them
     */
    static List<Doubt> of(Comparison found, Shape shape, double limit, long overflowed, boolean inputsRounded) {
        List<Doubt> doubts = new ArrayList<>();
        long exempt = Math.max(overflowed, found.exempt()), all = (long) shape.m() * shape.n();
        if (exempt > 0) {
            doubts.add(new Doubt(
                    found.cells() == 0 ? Doubt.Kind.UNCHECKED : Doubt.Kind.OVERFLOW,
                    "%,d of %,d cells overflowed and were not checked: a sum on the way passed 3.4e38, the largest float32. Scale the inputs down.",
                    exempt,
                    all));
        }
        largeError(found, shape.k()).ifPresent(doubts::add);
        if (limit >= 1) {
            doubts.add(new Doubt(
                    Doubt.Kind.EMPTY_LIMIT,
                    "At k = %,d the worst-case error limit is %,.0f%% of |A||B|, so any answer is within it. Only the measured error says whether this result is right.",
                    shape.k(),
                    100 * limit));
        }
        if (inputsRounded && found.cancellation() * ProductCheck.UNIT_ROUNDOFF > LARGE_ERROR) {
            doubts.add(new Doubt(
                    Doubt.Kind.INPUT_LOSS,
                    "float32 kept only 7 digits of each input on reading, and cancellation magnifies that loss: %s. The measured error does not include it.",
                    cancelling(found)));
        }
        return doubts;
    }

    /** The relative error is the error beside |A||B| times the cancellation. The larger factor is the cause. */
    private static Optional<Doubt> largeError(Comparison found, int k) {
        boolean large = found.relativeError() > LARGE_ERROR;
        if (large && found.typicalError() <= k * (double) Float.MIN_VALUE) {
            return Optional.of(
                    new Doubt(
                            Doubt.Kind.UNDERFLOW,
                            "Underflow has spoilt this result: its cells are below 1.2e-38, where float32 loses digits. Scale the inputs up."));
        }
        if (found.worstShare() > LARGE_ERROR
                || (large && found.errorOverMagnitude() / ProductCheck.UNIT_ROUNDOFF > found.cancellation())) {
            return Optional.of(new Doubt(
                    Doubt.Kind.ROUNDING,
                    "Rounding has spoilt this result: cells are off by up to %.2g%% of their terms' total size. A single running sum of %,d terms in float32 grows until it rounds away much of each new term. Use auto, which sums in blocks.",
                    100 * Math.max(found.worstShare(), found.errorOverMagnitude()),
                    k));
        }
        return large
                ? Optional.of(new Doubt(
                        Doubt.Kind.CANCELLATION,
                        "The error is large because of cancellation: %s. Any float32 product loses as many digits on these inputs.",
                        cancelling(found)))
                : Optional.empty();
    }

    private static String cancelling(Comparison found) {
        return Double.isInfinite(found.cancellation())
                ? "the terms of each cell add up to exactly 0"
                : String.format(
                        Locale.ROOT,
                        "the terms of a cell are about %.1e times as large as their sum",
                        found.cancellation());
    }

    /**
     * Counts the cells that are infinite or NaN though their row of A and their column of B are finite. A sample would
     * miss most of them.
     */
    static long overflowed(Operand a, Operand b, Matrix c) {
        float[] cells = c.values();
        if (IntStream.range(0, c.rows()).parallel().allMatch(row -> allFinite(cells, row * c.cols(), c.cols()))) {
            return 0;
        }
        double[] inRow = new double[c.rows()], inColumn = new double[c.cols()];
        Arrays.setAll(
                inRow,
                row -> IntStream.range(0, a.cols())
                        .mapToDouble(p -> Math.abs(a.get(row, p)))
                        .max()
                        .orElseThrow());
        for (int p = 0; p < b.rows(); p++) {
            for (int col = 0; col < inColumn.length; col++) {
                inColumn[col] = Math.max(inColumn[col], Math.abs(b.get(p, col)));
            }
        }
        long count = 0;
        for (int index = 0; index < cells.length; index++) {
            double largestTerm = inRow[index / c.cols()] * inColumn[index % c.cols()];
            count += !Float.isFinite(cells[index]) && Double.isFinite(largestTerm) ? 1 : 0;
        }
        return count;
    }

    private static boolean allFinite(float[] cells, int from, int count) {
        float sum = 0;
        for (int index = from; index < from + count; index++) {
            sum += cells[index] * 0; // NaN unless the cell is finite.
        }
        return sum == 0;
    }
}
