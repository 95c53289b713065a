package gradus.cuda.tensor;

import java.util.Arrays;
import java.util.Optional;

/** Why a cell failed the guard. The bits are those of {@code enum Cause} in failures.cuh. */
enum FailureCause {
    NOT_FINITE(1, "A or B holds a NaN or an infinity"),
    EXTREME_SCALE(2, "the products come too near the limits of float32"),
    WIDE_RANGE(4, "a row of A or a column of B spans too wide a range for two FP16 parts");

    private final int bit;
    private final String reason;

    FailureCause(int bit, String reason) {
        this.bit = bit;
        this.reason = reason;
    }

    /** The root cause among these bits: an infinity, say, also makes the rest of its row look tiny. */
    static Optional<FailureCause> first(int bits) {
        return Arrays.stream(values()).filter(cause -> (bits & cause.bit) != 0).findFirst();
    }

    String reason() {
        return reason;
    }
}
