package gradus.harness.matmul;

import gradus.core.matmul.Operand;
import gradus.core.matmul.Product;
import gradus.harness.WrongResultException;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/**
 * What comparing a sample of C with the reference found: the worst cell, and sums of squares over all of them.
 *
 * @param exempt the cells that were not held to the limit, because their sums may overflow
 * @param worstShare the largest error of one cell, over its cell of |A||B|
 */
record Comparison(
        @Nullable String firstMiss,
        long cells,
        long exempt,
        double errorSquares,
        double valueSquares,
        double magnitudeSquares,
        double largestMagnitude,
        double worstShare) {

    /** A cell may be off by {@code relative} times its cell of |A||B|, plus {@code absolute}. */
    record Limit(double relative, double absolute) {
        static final Limit EXACT = new Limit(0, 0);
    }

    static Comparison of(Operand a, Operand b, Product c, Sample sample, Limit limit) {
        return sample.blocks().parallelStream()
                .map(block ->
                        ofBlock(a, b, c, block.rows().indices(), block.cols().indices(), limit))
                .reduce(Comparison::and)
                .orElseThrow();
    }

    private static Comparison ofBlock(Operand a, Operand b, Product c, int[] rows, int[] cols, Limit limit) {
        Reference reference = Reference.of(a, b, rows, cols);
        float[] found = c.gather(rows, cols);
        String miss = null;
        long cells = 0, exempt = 0;
        double errors = 0, values = 0, magnitudes = 0, largest = 0, worst = 0;
        for (int at = 0; at < found.length; at++) {
            int i = at / cols.length, j = at % cols.length;
            double expected = reference.values()[i][j], magnitude = reference.magnitudes()[i][j];
            double allowed = limit.relative * magnitude + limit.absolute, error = Math.abs(found[at] - expected);
            if (magnitude + limit.relative * magnitude > Float.MAX_VALUE && !(error <= allowed)) {
                exempt++; // Some order of summation overflows, so any answer is excused.
                continue;
            }
            // Written so that NaN fails: it is never within a limit.
            boolean right = Double.isFinite(expected) ? error <= allowed : Double.compare(found[at], expected) == 0;
            if (!right && miss == null) {
                String within = allowed > 0 && Double.isFinite(expected)
                        ? String.format(Locale.ROOT, " to within %.2g", allowed)
                        : "";
                miss = "C(" + rows[i] + ", " + cols[j] + ") is " + found[at] + ", but should be " + (float) expected
                        + within;
            }
            if (Double.isFinite(expected)) {
                cells++;
                errors += error * error;
                values += expected * expected;
                magnitudes += magnitude * magnitude;
                largest = Math.max(largest, magnitude);
                if (error > limit.absolute) { // Less than that is underflow, or what a norm-wise variant may lose.
                    worst = Math.max(worst, error / magnitude);
                }
            }
        }
        return new Comparison(miss, cells, exempt, errors, values, magnitudes, largest, worst);
    }

    private Comparison and(Comparison later) {
        return new Comparison(
                firstMiss == null ? later.firstMiss : firstMiss,
                cells + later.cells,
                exempt + later.exempt,
                errorSquares + later.errorSquares,
                valueSquares + later.valueSquares,
                magnitudeSquares + later.magnitudeSquares,
                Math.max(largestMagnitude, later.largestMagnitude),
                Math.max(worstShare, later.worstShare));
    }

    Comparison requireWithinLimit() {
        if (firstMiss != null) {
            throw new WrongResultException(firstMiss);
        }
        return this;
    }

    /** ‖C−R‖/‖R‖ over the sample. */
    double relativeError() {
        return errorSquares == 0 ? 0 : Math.sqrt(errorSquares / valueSquares);
    }

    /** ‖C−R‖/‖|A||B|‖ over the sample, which cancellation in R cannot inflate. */
    double errorOverMagnitude() {
        return errorSquares == 0 ? 0 : Math.sqrt(errorSquares / magnitudeSquares);
    }

    /** ‖|A||B|‖/‖R‖: how many times larger the terms are than what is left of them. */
    double cancellation() {
        return magnitudeSquares == 0 ? 1 : Math.sqrt(magnitudeSquares / valueSquares);
    }

    /** The root mean square of the cells' errors. */
    double typicalError() {
        return Math.sqrt(errorSquares / Math.max(cells, 1));
    }
}
