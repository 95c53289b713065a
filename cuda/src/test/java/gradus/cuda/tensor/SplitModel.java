package gradus.cuda.tensor;

import gradus.core.matmul.Matrix;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.stream.IntStream;

/**
 * The split, the guard and the tensor cores' truncating sums, on the CPU. It lets the guard's argument be tested with
 * no GPU; and on Hopper, TensorKernelsTest shows that the kernels give the very same bits.
 */
enum SplitModel {
    AMPERE_MMA(8, 1, 16),
    HOPPER_MMA(16, 2, 16),
    HOPPER_WGMMA(16, 2, 64);

    /** The products that the hardware adds at once. */
    private final int block;

    /** The bits that it keeps of each, below the last bit of a float as large as the largest. */
    private final int extraBits;

    /** The values of k after which the kernel moves a sum out of the tensor cores. */
    private final int promoteEvery;

    SplitModel(int block, int extraBits, int promoteEvery) {
        this.block = block;
        this.extraBits = extraBits;
        this.promoteEvery = promoteEvery;
    }

    /** What the tensor cores make of a product, and the cells of it that the guard rejects, by index. */
    @SuppressWarnings("ArrayRecordComponent") // Never compared.
    record Outcome(float[] c, Map<Integer, FailureCause> failures) {
        Optional<FailureCause> rootCause() {
            return failures.values().stream().sorted().findFirst();
        }
    }

    @SuppressWarnings("ArrayRecordComponent") // Never compared.
    private record Line(float[] high, float[] low, float unit, float doubt, float support) {}

    Outcome multiply(Matrix a, Matrix b) {
        Line[] rows = new Line[a.rows()], cols = new Line[b.cols()];
        for (int i = 0; i < rows.length; i++) {
            int row = i;
            rows[i] = split(
                    IntStream.range(0, a.cols()).mapToDouble(p -> a.get(row, p)).toArray());
        }
        for (int j = 0; j < cols.length; j++) {
            int col = j;
            cols[j] = split(
                    IntStream.range(0, b.rows()).mapToDouble(p -> b.get(p, col)).toArray());
        }
        float[] c = new float[rows.length * cols.length];
        Map<Integer, FailureCause> failures = new HashMap<>();
        for (int cell = 0; cell < c.length; cell++) {
            Line row = rows[cell / cols.length], col = cols[cell % cols.length];
            float sum = dot(row, col), unit = row.unit * col.unit;
            c[cell] = sum * unit;
            if (Float.isNaN(sum)) {
                failures.put(cell, FailureCause.NOT_FINITE);
            } else if (unit == 0 || !Float.isFinite(c[cell])) {
                failures.put(cell, FailureCause.EXTREME_SCALE);
            } else if (Math.max(Math.abs(sum), row.support + col.support) < row.doubt + col.doubt) {
                failures.put(cell, FailureCause.WIDE_RANGE);
            }
        }
        return new Outcome(c, failures);
    }

    private static Line split(double[] values) {
        int k = values.length, padded = Math.ceilDiv(k, SplitOperand.STEP) * SplitOperand.STEP;
        Guard guard = Guard.forDepth(k);
        float largest = 0;
        for (double value : values) {
            largest = Math.abs(value) > largest ? (float) Math.abs(value) : largest;
        }
        int exponent = largest == 0 ? 0 : Math.max(Math.getExponent(largest) - 14, -126);
        float[] high = new float[padded], low = new float[padded];
        int tiny = 0, solid = 0;
        for (int p = 0; p < k; p++) {
            float x = (float) Math.scalb(values[p], -exponent);
            high[p] = toHalf(x);
            low[p] = toHalf(x - high[p]);
            tiny += values[p] != 0 && Math.abs(x) < guard.tinyBelow() ? 1 : 0;
            solid += Math.abs(x) >= 512 ? 1 : 0;
        }
        float doubt = largest == 0 ? Float.NEGATIVE_INFINITY : tiny * guard.doubtPerTiny();
        return new Line(high, low, Math.scalb(1f, exponent), doubt, (2 * solid - k) * 0x1p17f);
    }

    static float toHalf(float value) {
        return Float.float16ToFloat(Float.floatToFloat16(value));
    }

    private float dot(Line row, Line col) {
        float sum = 0;
        for (int start = 0; start < row.high.length; start += promoteEvery) {
            float part = 0;
            for (int p = start; p < start + promoteEvery; p += 16) {
                part = instruction(instruction(part, row.low, col.high, p), row.high, col.low, p);
            }
            for (int p = start; p < start + promoteEvery; p += 16) {
                part = instruction(part, row.high, col.high, p);
            }
            sum += part;
        }
        return sum;
    }

    private float instruction(float sum, float[] x, float[] y, int start) {
        for (int p = start; p < start + 16; p += block) {
            sum = addBlock(sum, x, y, p);
        }
        return sum;
    }

    /** Aligns the exact products and the old sum to the largest exponent, and truncates each and then their total. */
    private float addBlock(float sum, float[] x, float[] y, int start) {
        int top = Math.getExponent(sum);
        for (int p = start; p < start + block; p++) {
            if (!Float.isFinite(sum + x[p] * y[p])) {
                return Float.NaN;
            }
            if (x[p] * y[p] != 0) { // A subnormal half is not normalised, so it counts as 2⁻¹⁴.
                top = Math.max(top, Math.max(Math.getExponent(x[p]), -14) + Math.max(Math.getExponent(y[p]), -14));
            }
        }
        double quantum = Math.scalb(1.0, top - 23 - extraBits), perQuantum = 1 / quantum;
        long quanta = (long) (sum * perQuantum);
        for (int p = start; p < start + block; p++) {
            quanta += (long) (perQuantum * x[p] * y[p]);
        }
        long droppedBits = (1L << 29) - 1; // A double has 29 more than a float.
        return (float) Double.longBitsToDouble(Double.doubleToRawLongBits(quanta * quantum) & ~droppedBits);
    }
}
