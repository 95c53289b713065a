package gradus.harness.matmul;

import gradus.core.matmul.Operand;
import gradus.core.matmul.Product;
import gradus.harness.WrongResultException;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/** What comparing a sample of C with the reference found: the worst cell, and sums of squares over all of them. */
final class Comparison {

    /** A cell may be off by {@code relative} times its cell of |A||B|, plus {@code absolute}. */
    record Limit(double relative, double absolute) {
        static final Limit EXACT = new Limit(0, 0);
    }

    private @Nullable String firstMiss;
    private long cells;
    private double errorSquares;
    private double valueSquares;
    private double magnitudeSquares;
    private double largestMagnitude;
    private double worstShare;
    private long exempt;

    private Comparison() {}

    static Comparison of(Operand a, Operand b, Product c, Sample sample, Limit limit) {
        return sample.blocks().parallelStream()
                .map(block ->
                        ofBlock(a, b, c, block.rows().indices(), block.cols().indices(), limit))
                .reduce(Comparison::absorb)
                .orElseThrow();
    }

    private static Comparison ofBlock(Operand a, Operand b, Product c, int[] rows, int[] cols, Limit limit) {
        Reference reference = new Reference(a, b, rows, cols);
        float[] found = c.gather(rows, cols);
        Comparison block = new Comparison();
        for (int i = 0; i < rows.length; i++) {
            for (int j = 0; j < cols.length; j++) {
                float cell = found[i * cols.length + j];
                block.add(rows[i], cols[j], cell, reference.value(i, j), reference.magnitude(i, j), limit);
            }
        }
        return block;
    }

    private void add(int row, int col, float found, double expected, double magnitude, Limit limit) {
        double allowed = limit.relative * magnitude + limit.absolute;
        double error = Math.abs(found - expected);
        if (magnitude + limit.relative * magnitude > Float.MAX_VALUE && !(error <= allowed)) {
            exempt++; // Some order of summation overflows, so any answer is excused.
            return;
        }
        // Written so that NaN fails: it is never within a limit.
        boolean right = Double.isFinite(expected) ? error <= allowed : Double.compare(found, expected) == 0;
        if (!right && firstMiss == null) {
            String within = allowed > 0 && Double.isFinite(expected)
                    ? String.format(Locale.ROOT, " to within %.2g", allowed)
                    : "";
            firstMiss = "C(" + row + ", " + col + ") is " + found + ", but should be " + (float) expected + within;
        }
        if (Double.isFinite(expected)) {
            cells++;
            errorSquares += error * error;
            valueSquares += expected * expected;
            magnitudeSquares += magnitude * magnitude;
            largestMagnitude = Math.max(largestMagnitude, magnitude);
            if (error > limit.absolute) { // Less than that is underflow, or what a norm-wise variant may lose.
                worstShare = Math.max(worstShare, error / magnitude);
            }
        }
    }

    private Comparison absorb(Comparison later) {
        firstMiss = firstMiss == null ? later.firstMiss : firstMiss;
        cells += later.cells;
        exempt += later.exempt;
        worstShare = Math.max(worstShare, later.worstShare);
        errorSquares += later.errorSquares;
        valueSquares += later.valueSquares;
        magnitudeSquares += later.magnitudeSquares;
        largestMagnitude = Math.max(largestMagnitude, later.largestMagnitude);
        return this;
    }

    Comparison requireWithinLimit() {
        if (firstMiss != null) {
            throw new WrongResultException(firstMiss);
        }
        return this;
    }

    long cells() {
        return cells;
    }

    /** ‖C−R‖/‖R‖ over the sample. */
    double relativeError() {
        return errorSquares == 0 ? 0 : Math.sqrt(errorSquares / valueSquares);
    }

    /** ‖C−R‖/‖|A||B|‖ over the sample, which cancellation in R cannot inflate. */
    double errorOverMagnitude() {
        return errorSquares == 0 ? 0 : Math.sqrt(errorSquares / magnitudeSquares);
    }

    /** The cells that were not held to the limit, because their sums may overflow. */
    long exempt() {
        return exempt;
    }

    /** The largest error of one cell, over its cell of |A||B|. */
    double worstShare() {
        return worstShare;
    }

    /** ‖|A||B|‖/‖R‖: how many times larger the terms are than what is left of them. */
    double cancellation() {
        return magnitudeSquares == 0 ? 1 : Math.sqrt(magnitudeSquares / valueSquares);
    }

    /** The root mean square of the cells' errors. */
    double typicalError() {
        return Math.sqrt(errorSquares / Math.max(cells, 1));
    }

    double largestMagnitude() {
        return largestMagnitude;
    }
}
