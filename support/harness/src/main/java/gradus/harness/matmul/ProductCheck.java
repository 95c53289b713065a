package gradus.harness.matmul;

import gradus.core.matmul.Accuracy;
import gradus.core.matmul.LocalProduct;
import gradus.core.matmul.Matrix;
import gradus.core.matmul.Minima;
import gradus.core.matmul.Operand;
import gradus.core.matmul.Product;
import gradus.core.matmul.Shape;
import gradus.harness.Doubt;
import gradus.harness.WrongResultException;
import gradus.harness.matmul.Comparison.Limit;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.ThreadLocalRandom;
import org.jspecify.annotations.Nullable;

/**
 * Checks one product in O(n²). Each method throws {@link WrongResultException}, or returns the relative error
 * ‖C−R‖/‖R‖ against float64 over the cells that it compared. The more that is known of the inputs, the sharper the
 * check. Every check also requires that the minima are exactly those of the variant's own C.
 */
public final class ProductCheck {
    static final double UNIT_ROUNDOFF = 0x1p-24;

    /** Fewer cells than this say too little about the typical error. */
    private static final int RMS_CELLS = 64;

    private final Operand a;
    private final Operand b;
    private final Product c;
    private final Minima minima;
    private final Accuracy accuracy;
    private final Shape shape;
    private final Minima ownMinima;
    private @Nullable Comparison compared;
    private double tightestLimit;

    public ProductCheck(Operand a, Operand b, Product c, Minima minima, Accuracy accuracy) {
        this.a = a;
        this.b = b;
        this.c = c;
        this.minima = minima;
        this.accuracy = accuracy;
        this.shape = Shape.of(a, b);
        this.ownMinima = c.rescan();
    }

    /** For any input: the worst-case limit of the variant's accuracy class. */
    public double anyInput() {
        return worstCase().relativeError();
    }

    /**
     * For uniform random input. The worst-case limit grows like k and at large k lets BF16 through, but honest
     * rounding errors are random and grow like √k, so their root mean square has a far tighter limit.
     */
    public double uniformInput() {
        Comparison comparison = worstCase();
        // A cell of C is typically (4/3)/√k of its cell of |A||B|. A plain float loop uses a sixth of this limit.
        double typicalCell = 4.0 / 3 / Math.sqrt(shape.k());
        double limit = 2 * Math.sqrt(shape.k() + 16.0) * UNIT_ROUNDOFF * Math.sqrt(accuracy.factor());
        double rms = comparison.errorOverMagnitude() / typicalCell;
        if (comparison.cells() >= RMS_CELLS && rms > limit) {
            throw new WrongResultException(String.format(
                    Locale.ROOT, "the typical error is %.2g, but float32 rounding explains at most %.2g", rms, limit));
        }
        tightestLimit = comparison.cells() >= RMS_CELLS ? Math.min(limit, tightestLimit) : tightestLimit;
        return comparison.relativeError();
    }

    /** For small integers, whose product is exact. Freivalds' test, C·x = A·(B·x), then finds even one wrong cell. */
    public double integerInput() {
        // Odd multipliers cannot cancel an error modulo 2⁶⁴.
        long[] x = ThreadLocalRandom.current()
                .longs(shape.n())
                .map(value -> value | 1)
                .toArray();
        int wrongRow = Arrays.mismatch(c.times(x), LocalProduct.times(a, LocalProduct.times(b, x)));
        if (wrongRow >= 0) {
            Comparison.of(a, b, c, Sample.row(shape, wrongRow), Limit.EXACT).requireWithinLimit();
            throw new WrongResultException("row " + wrongRow + " of C changed while it was being checked");
        }
        requireMinima();
        return 0;
    }

    /** For full mantissas times a 0/1 matrix. Each cell is one term, so no sum can hide lost bits. */
    public double selectionInput() {
        return compare(0x1p-20, 0).relativeError();
    }

    /**
     * After {@link #anyInput} or {@link #uniformInput} has passed: why the product may be of little use all the same.
     *
     * @param whole all of C, to count the cells that overflowed outside the sample; null if the inputs are known to be small
     * @param inputsRounded whether A or B had more digits than float32 kept of them
     */
    public List<Doubt> doubts(@Nullable Matrix whole, boolean inputsRounded) {
        long overflowed = whole == null ? 0 : ProductDoubts.overflowed(a, b, whole);
        return compared == null
                ? List.of()
                : ProductDoubts.of(compared, shape, tightestLimit, overflowed, inputsRounded);
    }

    private Comparison worstCase() {
        double relative = (shape.k() + 16.0) * UNIT_ROUNDOFF;
        tightestLimit = relative * accuracy.factor();
        compared = compare(relative, shape.k() * (double) Float.MIN_VALUE);
        return compared;
    }

    private Comparison compare(double relative, double absolute) {
        Sample sample = Sample.of(shape, ownMinima);
        Limit limit = new Limit(relative, absolute);
        if (accuracy.normWise()) {
            double largest = sample.complete()
                    ? Comparison.of(a, b, c, sample, limit).largestMagnitude()
                    : Reference.magnitudeBound(a, b);
            limit = new Limit(0, accuracy.factor() * (relative * largest + absolute));
        }
        Comparison comparison = Comparison.of(a, b, c, sample, limit).requireWithinLimit();
        requireMinima();
        return comparison;
    }

    private void requireMinima() {
        if (!minima.equals(ownMinima)) {
            throw new WrongResultException(
                    "the minima are given as " + minima + ", but in its own C they are " + ownMinima);
        }
    }
}
