package gradus.simd.gemm;

import static gradus.simd.gemm.Blocking.A_ROW_BYTES;
import static gradus.simd.gemm.Blocking.MAX_KC;
import static gradus.simd.gemm.Blocking.SUMS_STRIDE;
import static gradus.simd.gemm.Lanes.LANES;
import static gradus.simd.gemm.Lanes.SPECIES;
import static java.lang.foreign.ValueLayout.JAVA_FLOAT_UNALIGNED;

import java.lang.foreign.MemorySegment;
import jdk.incubator.vector.FloatVector;

/** For processors that multiply and add separately. They have one adder, which six sums keep busy. */
final class KernelWithoutFma {
    static final int COLS = LANES;

    private KernelWithoutFma() {}

    static void multiply(
            int depth,
            MemorySegment panel,
            int row,
            MemorySegment aligned,
            float[] b,
            int bStart,
            float[] sums,
            int corner) {
        MemorySegment a = panel.asSlice(row * A_ROW_BYTES, MicroKernel.MR * A_ROW_BYTES);
        FloatVector zero = FloatVector.zero(SPECIES);
        FloatVector c00 = zero;
        FloatVector c10 = zero;
        FloatVector c20 = zero;
        FloatVector c30 = zero;
        FloatVector c40 = zero;
        FloatVector c50 = zero;
        int end = Math.max(0, Math.min(depth, MAX_KC)) * COLS;
        for (int q = 0; q < end; q += COLS) {
            long p = (long) (q / COLS) * Float.BYTES;
            FloatVector b0 = FloatVector.fromArray(SPECIES, b, bStart + q);
            FloatVector a0 = FloatVector.broadcast(SPECIES, a.get(JAVA_FLOAT_UNALIGNED, p));
            FloatVector a1 = FloatVector.broadcast(SPECIES, a.get(JAVA_FLOAT_UNALIGNED, p + A_ROW_BYTES));
            FloatVector a2 = FloatVector.broadcast(SPECIES, a.get(JAVA_FLOAT_UNALIGNED, p + 2 * A_ROW_BYTES));
            FloatVector a3 = FloatVector.broadcast(SPECIES, a.get(JAVA_FLOAT_UNALIGNED, p + 3 * A_ROW_BYTES));
            FloatVector a4 = FloatVector.broadcast(SPECIES, a.get(JAVA_FLOAT_UNALIGNED, p + 4 * A_ROW_BYTES));
            FloatVector a5 = FloatVector.broadcast(SPECIES, a.get(JAVA_FLOAT_UNALIGNED, p + 5 * A_ROW_BYTES));
            c00 = a0.mul(b0).add(c00);
            c10 = a1.mul(b0).add(c10);
            c20 = a2.mul(b0).add(c20);
            c30 = a3.mul(b0).add(c30);
            c40 = a4.mul(b0).add(c40);
            c50 = a5.mul(b0).add(c50);
        }
        c00.intoArray(sums, corner);
        c10.intoArray(sums, corner + SUMS_STRIDE);
        c20.intoArray(sums, corner + 2 * SUMS_STRIDE);
        c30.intoArray(sums, corner + 3 * SUMS_STRIDE);
        c40.intoArray(sums, corner + 4 * SUMS_STRIDE);
        c50.intoArray(sums, corner + 5 * SUMS_STRIDE);
    }
}
