package gradus.harness.ep;

import gradus.harness.Doubt;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.DoubleAdder;
import java.util.concurrent.atomic.LongAdder;
import org.jspecify.annotations.Nullable;

/** Adds up how a layer's checked outputs differ from the oracle's, to find what a passed check leaves in doubt. */
final class OutputErrors {
    /** A larger relative error has cost half of BF16's 8 bits. */
    private static final double LARGE_ERROR = 0x1p-4;

    private final LongAdder finite = new LongAdder();
    private final LongAdder notFinite = new LongAdder();
    private final LongAdder exempt = new LongAdder();
    private final DoubleAdder errorSquares = new DoubleAdder();
    private final DoubleAdder valueSquares = new DoubleAdder();
    private final DoubleAdder toleranceSquares = new DoubleAdder();

    /** Any thread may call this. With no {@code tolerance}, the bits were the same. */
    void add(float[] got, float[] right, double @Nullable [] tolerance) {
        double errors = 0, values = 0, tolerances = 0;
        int count = 0;
        for (int i = 0; i < got.length; i++) {
            if (Float.isFinite(right[i]) && (tolerance == null || Double.isFinite(tolerance[i]))) {
                count++;
                errors += Math.pow((double) got[i] - right[i], 2);
                values += Math.pow(right[i], 2);
                tolerances += tolerance == null ? 0 : Math.pow(tolerance[i], 2);
            }
        }
        finite.add(count);
        (tolerance == null ? notFinite : exempt).add(got.length - count);
        errorSquares.add(errors);
        valueSquares.add(values);
        toleranceSquares.add(tolerances);
    }

    List<Doubt> doubts() {
        List<Doubt> doubts = new ArrayList<>();
        long all = finite.sum() + notFinite.sum() + exempt.sum();
        String cause = "An input is not finite, or a result passed 3.4e38, the largest BF16.";
        if (exempt.sum() > 0) {
            doubts.add(new Doubt(
                    finite.sum() == 0 ? Doubt.Kind.UNCHECKED : Doubt.Kind.OVERFLOW,
                    "%,d of %,d compared outputs were not checked, since they are infinite or NaN in the dense computation. %s",
                    exempt.sum(),
                    all,
                    cause));
        }
        if (notFinite.sum() > 0) {
            doubts.add(new Doubt(
                    Doubt.Kind.OVERFLOW,
                    "%,d of %,d compared outputs are infinite or NaN, as they are in the dense computation. %s",
                    notFinite.sum(),
                    all,
                    cause));
        }
        String cancelling = "the experts' weighted outputs nearly cancel, and each was rounded before they were added.";
        if (errorSquares.sum() > LARGE_ERROR * LARGE_ERROR * valueSquares.sum()) {
            doubts.add(new Doubt(
                    Doubt.Kind.CANCELLATION,
                    "The relative error is %.1e because of cancellation: %s",
                    Math.sqrt(errorSquares.sum() / valueSquares.sum()),
                    cancelling));
        } else if (valueSquares.sum() > 0 && toleranceSquares.sum() >= valueSquares.sum()) {
            doubts.add(new Doubt(
                    Doubt.Kind.EMPTY_LIMIT,
                    "The tolerance is larger than the outputs themselves, so it proves little: %s",
                    cancelling));
        }
        return doubts;
    }
}
