package gradus.harness.matmul;

import gradus.core.matmul.Matrix;
import gradus.harness.WrongResultException;
import java.util.Arrays;

/** Marks an output before a run, so that a cell which the run skips cannot pass for a result, even a NaN one. */
public final class Poison {
    /** A quiet NaN with a payload that no arithmetic makes. */
    private static final int BITS = 0x7FDEAD01;

    private Poison() {}

    public static void fill(Matrix c) {
        Arrays.fill(c.values(), Float.intBitsToFloat(BITS));
    }

    public static void requireGone(Matrix c) {
        float[] values = c.values();
        for (int index = 0; index < values.length; index++) {
            if (Float.floatToRawIntBits(values[index]) == BITS) {
                throw new WrongResultException("C(" + index / c.cols() + ", " + index % c.cols()
                        + ") was never written, or was added to without being cleared");
            }
        }
    }
}
