package gradus.simd.gemm;

import static gradus.simd.gemm.Blocking.A_ROW_BYTES;
import static gradus.simd.gemm.Blocking.MAX_KC;
import static gradus.simd.gemm.Blocking.SUMS_STRIDE;
import static gradus.simd.gemm.Lanes.LANES;
import static gradus.simd.gemm.Lanes.SPECIES;
import static java.lang.foreign.ValueLayout.JAVA_FLOAT_UNALIGNED;

import java.lang.foreign.MemorySegment;
import java.nio.ByteOrder;
import jdk.incubator.vector.FloatVector;

/**
 * For 32 registers: 24 hold sums, 4 a row of B and 4 values of A. Each step makes 10 loads and 24 FMAs, and the loop
 * takes two steps at a time. On Sapphire Rapids, tiles of 7x3, 8x3, 12x2 and 14x2 vectors were 2 to 3% slower.
 */
final class Kernel6x4 {
    static final int COLS = 4 * LANES;
    private static final long VECTOR_BYTES = SPECIES.vectorByteSize();

    private Kernel6x4() {}

    static void multiply(
            int depth,
            MemorySegment panel,
            int row,
            MemorySegment aligned,
            float[] array,
            int bStart,
            float[] sums,
            int corner) {
        MemorySegment a = panel.asSlice(row * A_ROW_BYTES, MicroKernel.MR * A_ROW_BYTES);
        MemorySegment b = aligned.asSlice((long) bStart * Float.BYTES, (long) MAX_KC * COLS * Float.BYTES);
        FloatVector zero = FloatVector.zero(SPECIES);
        FloatVector c00 = zero, c01 = zero, c02 = zero, c03 = zero;
        FloatVector c10 = zero, c11 = zero, c12 = zero, c13 = zero;
        FloatVector c20 = zero, c21 = zero, c22 = zero, c23 = zero;
        FloatVector c30 = zero, c31 = zero, c32 = zero, c33 = zero;
        FloatVector c40 = zero, c41 = zero, c42 = zero, c43 = zero;
        FloatVector c50 = zero, c51 = zero, c52 = zero, c53 = zero;
        int end = Math.max(0, Math.min(depth, MAX_KC)) * COLS;
        for (int q = 0; q < end; q += 2 * COLS) {
            long p = (long) (q / COLS) * Float.BYTES;
            long at = (long) q * Float.BYTES;
            FloatVector b0 = FloatVector.fromMemorySegment(SPECIES, b, at, ByteOrder.nativeOrder());
            FloatVector b1 = FloatVector.fromMemorySegment(SPECIES, b, at + VECTOR_BYTES, ByteOrder.nativeOrder());
            FloatVector b2 = FloatVector.fromMemorySegment(SPECIES, b, at + 2 * VECTOR_BYTES, ByteOrder.nativeOrder());
            FloatVector b3 = FloatVector.fromMemorySegment(SPECIES, b, at + 3 * VECTOR_BYTES, ByteOrder.nativeOrder());
            FloatVector a0 = FloatVector.broadcast(SPECIES, a.get(JAVA_FLOAT_UNALIGNED, p));
            FloatVector a1 = FloatVector.broadcast(SPECIES, a.get(JAVA_FLOAT_UNALIGNED, p + A_ROW_BYTES));
            FloatVector a2 = FloatVector.broadcast(SPECIES, a.get(JAVA_FLOAT_UNALIGNED, p + 2 * A_ROW_BYTES));
            FloatVector a3 = FloatVector.broadcast(SPECIES, a.get(JAVA_FLOAT_UNALIGNED, p + 3 * A_ROW_BYTES));
            FloatVector a4 = FloatVector.broadcast(SPECIES, a.get(JAVA_FLOAT_UNALIGNED, p + 4 * A_ROW_BYTES));
            FloatVector a5 = FloatVector.broadcast(SPECIES, a.get(JAVA_FLOAT_UNALIGNED, p + 5 * A_ROW_BYTES));
            c00 = a0.fma(b0, c00);
            c01 = a0.fma(b1, c01);
            c02 = a0.fma(b2, c02);
            c03 = a0.fma(b3, c03);
            c10 = a1.fma(b0, c10);
            c11 = a1.fma(b1, c11);
            c12 = a1.fma(b2, c12);
            c13 = a1.fma(b3, c13);
            c20 = a2.fma(b0, c20);
            c21 = a2.fma(b1, c21);
            c22 = a2.fma(b2, c22);
            c23 = a2.fma(b3, c23);
            c30 = a3.fma(b0, c30);
            c31 = a3.fma(b1, c31);
            c32 = a3.fma(b2, c32);
            c33 = a3.fma(b3, c33);
            c40 = a4.fma(b0, c40);
            c41 = a4.fma(b1, c41);
            c42 = a4.fma(b2, c42);
            c43 = a4.fma(b3, c43);
            c50 = a5.fma(b0, c50);
            c51 = a5.fma(b1, c51);
            c52 = a5.fma(b2, c52);
            c53 = a5.fma(b3, c53);
            if (q == end - COLS) {
                break; // An odd depth. The branch also keeps C2 from mixing the two steps and running out of registers.
            }
            b0 = FloatVector.fromMemorySegment(SPECIES, b, at + 4 * VECTOR_BYTES, ByteOrder.nativeOrder());
            b1 = FloatVector.fromMemorySegment(SPECIES, b, at + 5 * VECTOR_BYTES, ByteOrder.nativeOrder());
            b2 = FloatVector.fromMemorySegment(SPECIES, b, at + 6 * VECTOR_BYTES, ByteOrder.nativeOrder());
            b3 = FloatVector.fromMemorySegment(SPECIES, b, at + 7 * VECTOR_BYTES, ByteOrder.nativeOrder());
            a0 = FloatVector.broadcast(SPECIES, a.get(JAVA_FLOAT_UNALIGNED, p + Float.BYTES));
            a1 = FloatVector.broadcast(SPECIES, a.get(JAVA_FLOAT_UNALIGNED, p + Float.BYTES + A_ROW_BYTES));
            a2 = FloatVector.broadcast(SPECIES, a.get(JAVA_FLOAT_UNALIGNED, p + Float.BYTES + 2 * A_ROW_BYTES));
            a3 = FloatVector.broadcast(SPECIES, a.get(JAVA_FLOAT_UNALIGNED, p + Float.BYTES + 3 * A_ROW_BYTES));
            a4 = FloatVector.broadcast(SPECIES, a.get(JAVA_FLOAT_UNALIGNED, p + Float.BYTES + 4 * A_ROW_BYTES));
            a5 = FloatVector.broadcast(SPECIES, a.get(JAVA_FLOAT_UNALIGNED, p + Float.BYTES + 5 * A_ROW_BYTES));
            c00 = a0.fma(b0, c00);
            c01 = a0.fma(b1, c01);
            c02 = a0.fma(b2, c02);
            c03 = a0.fma(b3, c03);
            c10 = a1.fma(b0, c10);
            c11 = a1.fma(b1, c11);
            c12 = a1.fma(b2, c12);
            c13 = a1.fma(b3, c13);
            c20 = a2.fma(b0, c20);
            c21 = a2.fma(b1, c21);
            c22 = a2.fma(b2, c22);
            c23 = a2.fma(b3, c23);
            c30 = a3.fma(b0, c30);
            c31 = a3.fma(b1, c31);
            c32 = a3.fma(b2, c32);
            c33 = a3.fma(b3, c33);
            c40 = a4.fma(b0, c40);
            c41 = a4.fma(b1, c41);
            c42 = a4.fma(b2, c42);
            c43 = a4.fma(b3, c43);
            c50 = a5.fma(b0, c50);
            c51 = a5.fma(b1, c51);
            c52 = a5.fma(b2, c52);
            c53 = a5.fma(b3, c53);
        }
        c00.intoArray(sums, corner);
        c01.intoArray(sums, corner + LANES);
        c02.intoArray(sums, corner + 2 * LANES);
        c03.intoArray(sums, corner + 3 * LANES);
        c10.intoArray(sums, corner + SUMS_STRIDE);
        c11.intoArray(sums, corner + SUMS_STRIDE + LANES);
        c12.intoArray(sums, corner + SUMS_STRIDE + 2 * LANES);
        c13.intoArray(sums, corner + SUMS_STRIDE + 3 * LANES);
        c20.intoArray(sums, corner + 2 * SUMS_STRIDE);
        c21.intoArray(sums, corner + 2 * SUMS_STRIDE + LANES);
        c22.intoArray(sums, corner + 2 * SUMS_STRIDE + 2 * LANES);
        c23.intoArray(sums, corner + 2 * SUMS_STRIDE + 3 * LANES);
        c30.intoArray(sums, corner + 3 * SUMS_STRIDE);
        c31.intoArray(sums, corner + 3 * SUMS_STRIDE + LANES);
        c32.intoArray(sums, corner + 3 * SUMS_STRIDE + 2 * LANES);
        c33.intoArray(sums, corner + 3 * SUMS_STRIDE + 3 * LANES);
        c40.intoArray(sums, corner + 4 * SUMS_STRIDE);
        c41.intoArray(sums, corner + 4 * SUMS_STRIDE + LANES);
        c42.intoArray(sums, corner + 4 * SUMS_STRIDE + 2 * LANES);
        c43.intoArray(sums, corner + 4 * SUMS_STRIDE + 3 * LANES);
        c50.intoArray(sums, corner + 5 * SUMS_STRIDE);
        c51.intoArray(sums, corner + 5 * SUMS_STRIDE + LANES);
        c52.intoArray(sums, corner + 5 * SUMS_STRIDE + 2 * LANES);
        c53.intoArray(sums, corner + 5 * SUMS_STRIDE + 3 * LANES);
    }
}
