package gradus.simd.gemm;

import static gradus.simd.gemm.Blocking.A_ROW_BYTES;
import static gradus.simd.gemm.Blocking.MAX_KC;
import static gradus.simd.gemm.Blocking.SUMS_STRIDE;
import static gradus.simd.gemm.Lanes.LANES;
import static gradus.simd.gemm.Lanes.SPECIES;
import static java.lang.foreign.ValueLayout.JAVA_FLOAT_UNALIGNED;

import java.lang.foreign.MemorySegment;
import jdk.incubator.vector.FloatVector;

/**
 * For 16 registers: 12 hold sums, 2 a row of B and 2 values of A. Each step makes 8 loads and 12 FMAs, and the loop
 * takes two steps at a time.
 */
final class Kernel6x2 {
    static final int COLS = 2 * LANES;

    private Kernel6x2() {}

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
        FloatVector c00 = zero, c01 = zero;
        FloatVector c10 = zero, c11 = zero;
        FloatVector c20 = zero, c21 = zero;
        FloatVector c30 = zero, c31 = zero;
        FloatVector c40 = zero, c41 = zero;
        FloatVector c50 = zero, c51 = zero;
        int end = Math.max(0, Math.min(depth, MAX_KC)) * COLS;
        for (int q = 0; q < end; q += 2 * COLS) {
            long p = (long) (q / COLS) * Float.BYTES;
            FloatVector b0 = FloatVector.fromArray(SPECIES, b, bStart + q);
            FloatVector b1 = FloatVector.fromArray(SPECIES, b, bStart + q + LANES);
            FloatVector a0 = FloatVector.broadcast(SPECIES, a.get(JAVA_FLOAT_UNALIGNED, p));
            FloatVector a1 = FloatVector.broadcast(SPECIES, a.get(JAVA_FLOAT_UNALIGNED, p + A_ROW_BYTES));
            FloatVector a2 = FloatVector.broadcast(SPECIES, a.get(JAVA_FLOAT_UNALIGNED, p + 2 * A_ROW_BYTES));
            FloatVector a3 = FloatVector.broadcast(SPECIES, a.get(JAVA_FLOAT_UNALIGNED, p + 3 * A_ROW_BYTES));
            FloatVector a4 = FloatVector.broadcast(SPECIES, a.get(JAVA_FLOAT_UNALIGNED, p + 4 * A_ROW_BYTES));
            FloatVector a5 = FloatVector.broadcast(SPECIES, a.get(JAVA_FLOAT_UNALIGNED, p + 5 * A_ROW_BYTES));
            c00 = a0.fma(b0, c00);
            c01 = a0.fma(b1, c01);
            c10 = a1.fma(b0, c10);
            c11 = a1.fma(b1, c11);
            c20 = a2.fma(b0, c20);
            c21 = a2.fma(b1, c21);
            c30 = a3.fma(b0, c30);
            c31 = a3.fma(b1, c31);
            c40 = a4.fma(b0, c40);
            c41 = a4.fma(b1, c41);
            c50 = a5.fma(b0, c50);
            c51 = a5.fma(b1, c51);
            if (q == end - COLS) {
                break; // An odd depth. The branch also keeps C2 from mixing the two steps and running out of registers.
            }
            b0 = FloatVector.fromArray(SPECIES, b, bStart + q + COLS);
            b1 = FloatVector.fromArray(SPECIES, b, bStart + q + COLS + LANES);
            a0 = FloatVector.broadcast(SPECIES, a.get(JAVA_FLOAT_UNALIGNED, p + Float.BYTES));
            a1 = FloatVector.broadcast(SPECIES, a.get(JAVA_FLOAT_UNALIGNED, p + Float.BYTES + A_ROW_BYTES));
            a2 = FloatVector.broadcast(SPECIES, a.get(JAVA_FLOAT_UNALIGNED, p + Float.BYTES + 2 * A_ROW_BYTES));
            a3 = FloatVector.broadcast(SPECIES, a.get(JAVA_FLOAT_UNALIGNED, p + Float.BYTES + 3 * A_ROW_BYTES));
            a4 = FloatVector.broadcast(SPECIES, a.get(JAVA_FLOAT_UNALIGNED, p + Float.BYTES + 4 * A_ROW_BYTES));
            a5 = FloatVector.broadcast(SPECIES, a.get(JAVA_FLOAT_UNALIGNED, p + Float.BYTES + 5 * A_ROW_BYTES));
            c00 = a0.fma(b0, c00);
            c01 = a0.fma(b1, c01);
            c10 = a1.fma(b0, c10);
            c11 = a1.fma(b1, c11);
            c20 = a2.fma(b0, c20);
            c21 = a2.fma(b1, c21);
            c30 = a3.fma(b0, c30);
            c31 = a3.fma(b1, c31);
            c40 = a4.fma(b0, c40);
            c41 = a4.fma(b1, c41);
            c50 = a5.fma(b0, c50);
            c51 = a5.fma(b1, c51);
        }
        c00.intoArray(sums, corner);
        c01.intoArray(sums, corner + LANES);
        c10.intoArray(sums, corner + SUMS_STRIDE);
        c11.intoArray(sums, corner + SUMS_STRIDE + LANES);
        c20.intoArray(sums, corner + 2 * SUMS_STRIDE);
        c21.intoArray(sums, corner + 2 * SUMS_STRIDE + LANES);
        c30.intoArray(sums, corner + 3 * SUMS_STRIDE);
        c31.intoArray(sums, corner + 3 * SUMS_STRIDE + LANES);
        c40.intoArray(sums, corner + 4 * SUMS_STRIDE);
        c41.intoArray(sums, corner + 4 * SUMS_STRIDE + LANES);
        c50.intoArray(sums, corner + 5 * SUMS_STRIDE);
        c51.intoArray(sums, corner + 5 * SUMS_STRIDE + LANES);
    }
}
