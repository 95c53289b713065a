package gradus.simd.gemm;

import static gradus.simd.gemm.Blocking.SUMS_STRIDE;
import static gradus.simd.gemm.Lanes.LANES;
import static gradus.simd.gemm.Lanes.SPECIES;
import static gradus.simd.gemm.MicroKernel.MR;

import gradus.core.matmul.LongSums;
import java.lang.foreign.MemorySegment;
import java.nio.ByteOrder;
import jdk.incubator.vector.FloatVector;

/**
 * Micro-kernels that read A where it lies, for products that would use a packed A too seldom to repay the copy. Each
 * makes a tile of six rows. They come in four widths, so that a narrow C is not mostly padding.
 */
public enum InPlaceKernel {
    DOTS(2, LANES),
    ONE_VECTOR(LANES, 2),
    TWO_VECTORS(2 * LANES, 1),
    FOUR_VECTORS(4 * LANES, 1);

    /** The kernel whose tile is as wide as the {@link MicroKernel}'s. */
    static final InPlaceKernel WIDEST = Jit.HAS_FMA && Jit.HAS_32_REGISTERS ? FOUR_VECTORS : TWO_VECTORS;

    private static final long VECTOR_BYTES = LANES * (long) Float.BYTES;

    private final int cols;
    private final int step;

    InPlaceKernel(int cols, int step) {
        this.cols = cols;
        this.step = step;
    }

    /** The widest kernel that n columns fill and the registers hold. Dot products must be long to repay their sums. */
    public static InPlaceKernel of(int n, int k) {
        if (n <= LANES / 4 && k >= 4 * LANES * n) {
            return DOTS; // For 8 columns they pass over A four times, and 16 Sapphire Rapids cores lost a fifth.
        }
        if (!Jit.HAS_FMA) {
            return TWO_VECTORS; // With two operations for each FMA, the others are too long for C2 to inline.
        }
        if (n <= LANES) {
            return ONE_VECTOR;
        }
        return n <= 2 * LANES ? TWO_VECTORS : WIDEST;
    }

    /** The width of a tile, and so of the slivers in which B must be packed. */
    public int cols() {
        return cols;
    }

    /** How much of this depth the kernel takes. The few terms that fill no whole step are left to the caller. */
    public int wholeSteps(int depth) {
        return depth - depth % step;
    }

    /** As {@link MicroKernel#multiply}, for at least one step: C2 compiles a loop badly if it is often empty. */
    public void multiply(Block a, PackedB b, Range strip, Range depth, int j, float[] sums) {
        float[] data = a.data();
        for (int i = 0; i < strip.size(); i += MR) {
            // A tile at the edge repeats its last row.
            int at = a.index(strip.start() + i, depth.start()), last = Math.min(MR, strip.size() - i) - 1;
            int stride = a.stride(), bStart = b.sliverStart(j), corner = i * SUMS_STRIDE + j;
            switch (this) {
                case DOTS -> dots(data, at, stride, last, depth.size(), b, bStart, sums, corner);
                case ONE_VECTOR -> oneVector(data, at, stride, last, depth.size(), b, bStart, sums, corner);
                case TWO_VECTORS -> twoVectors(data, at, stride, last, depth.size(), b, bStart, sums, corner);
                case FOUR_VECTORS -> fourVectors(data, at, stride, last, depth.size(), b, bStart, sums, corner);
            }
        }
    }

    /** Two columns of B, each packed by itself. The lanes run along k, and are added up at the end. */
    private static void dots(
            float[] a, int at, int stride, int last, int terms, PackedB b, int bStart, float[] sums, int corner) {
        int r0 = at, r1 = at + Math.min(1, last) * stride, r2 = at + Math.min(2, last) * stride;
        int r3 = at + Math.min(3, last) * stride, r4 = at + Math.min(4, last) * stride, r5 = at + last * stride;
        int nextStart = b.nextColumn(bStart);
        MemorySegment aligned = b.sliver(bStart), next = b.sliver(nextStart);
        float[] array = b.array;
        int vectors = Math.max(0, Math.min(terms, LongSums.MAX_TERMS)) / LANES;
        FloatVector zero = FloatVector.zero(SPECIES);
        FloatVector c00 = zero, c01 = zero;
        FloatVector c10 = zero, c11 = zero;
        FloatVector c20 = zero, c21 = zero;
        FloatVector c30 = zero, c31 = zero;
        FloatVector c40 = zero, c41 = zero;
        FloatVector c50 = zero, c51 = zero;
        for (int v = 0; v < vectors; v++) {
            FloatVector b0 = load(aligned, array, bStart, v, 1, 0), b1 = load(next, array, nextStart, v, 1, 0);
            FloatVector a0 = FloatVector.fromArray(SPECIES, a, r0 + v * LANES);
            FloatVector a1 = FloatVector.fromArray(SPECIES, a, r1 + v * LANES);
            FloatVector a2 = FloatVector.fromArray(SPECIES, a, r2 + v * LANES);
            FloatVector a3 = FloatVector.fromArray(SPECIES, a, r3 + v * LANES);
            FloatVector a4 = FloatVector.fromArray(SPECIES, a, r4 + v * LANES);
            FloatVector a5 = FloatVector.fromArray(SPECIES, a, r5 + v * LANES);
            c00 = fma(a0, b0, c00);
            c01 = fma(a0, b1, c01);
            c10 = fma(a1, b0, c10);
            c11 = fma(a1, b1, c11);
            c20 = fma(a2, b0, c20);
            c21 = fma(a2, b1, c21);
            c30 = fma(a3, b0, c30);
            c31 = fma(a3, b1, c31);
            c40 = fma(a4, b0, c40);
            c41 = fma(a4, b1, c41);
            c50 = fma(a5, b0, c50);
            c51 = fma(a5, b1, c51);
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
        // The cells to the right of these two are computed later.
        for (int i = 0, cell = corner; i <= last; i++, cell += SUMS_STRIDE) {
            sums[cell] = FloatRuns.total(sums, cell);
            sums[cell + 1] = FloatRuns.total(sums, cell + LANES);
        }
    }

    /** Even and odd steps have sums of their own: with only six sums, each FMA would wait for the one before. */
    private static void oneVector(
            float[] a, int at, int stride, int last, int terms, PackedB b, int bStart, float[] sums, int corner) {
        int r0 = at, r1 = at + Math.min(1, last) * stride, r2 = at + Math.min(2, last) * stride;
        int r3 = at + Math.min(3, last) * stride, r4 = at + Math.min(4, last) * stride, r5 = at + last * stride;
        MemorySegment aligned = b.sliver(bStart);
        float[] array = b.array;
        int depth = Math.max(0, Math.min(terms, LongSums.MAX_TERMS));
        FloatVector zero = FloatVector.zero(SPECIES);
        FloatVector c0 = zero, c1 = zero, c2 = zero, c3 = zero, c4 = zero, c5 = zero;
        FloatVector d0 = zero, d1 = zero, d2 = zero, d3 = zero, d4 = zero, d5 = zero;
        for (int p = 0; p < depth - 1; p += 2) {
            FloatVector b0 = load(aligned, array, bStart, p, 1, 0), b1 = load(aligned, array, bStart, p, 1, 1);
            c0 = step(c0, a[r0 + p], b0);
            d0 = step(d0, a[r0 + p + 1], b1);
            c1 = step(c1, a[r1 + p], b0);
            d1 = step(d1, a[r1 + p + 1], b1);
            c2 = step(c2, a[r2 + p], b0);
            d2 = step(d2, a[r2 + p + 1], b1);
            c3 = step(c3, a[r3 + p], b0);
            d3 = step(d3, a[r3 + p + 1], b1);
            c4 = step(c4, a[r4 + p], b0);
            d4 = step(d4, a[r4 + p + 1], b1);
            c5 = step(c5, a[r5 + p], b0);
            d5 = step(d5, a[r5 + p + 1], b1);
        }
        c0.add(d0).intoArray(sums, corner);
        c1.add(d1).intoArray(sums, corner + SUMS_STRIDE);
        c2.add(d2).intoArray(sums, corner + 2 * SUMS_STRIDE);
        c3.add(d3).intoArray(sums, corner + 3 * SUMS_STRIDE);
        c4.add(d4).intoArray(sums, corner + 4 * SUMS_STRIDE);
        c5.add(d5).intoArray(sums, corner + 5 * SUMS_STRIDE);
    }

    private static void twoVectors(
            float[] a, int at, int stride, int last, int terms, PackedB b, int bStart, float[] sums, int corner) {
        int r0 = at, r1 = at + Math.min(1, last) * stride, r2 = at + Math.min(2, last) * stride;
        int r3 = at + Math.min(3, last) * stride, r4 = at + Math.min(4, last) * stride, r5 = at + last * stride;
        MemorySegment aligned = b.sliver(bStart);
        float[] array = b.array;
        int depth = Math.max(0, Math.min(terms, LongSums.MAX_TERMS));
        FloatVector zero = FloatVector.zero(SPECIES);
        FloatVector c00 = zero, c01 = zero;
        FloatVector c10 = zero, c11 = zero;
        FloatVector c20 = zero, c21 = zero;
        FloatVector c30 = zero, c31 = zero;
        FloatVector c40 = zero, c41 = zero;
        FloatVector c50 = zero, c51 = zero;
        for (int p = 0; p < depth; p++) {
            FloatVector b0 = load(aligned, array, bStart, p, 2, 0);
            FloatVector b1 = load(aligned, array, bStart, p, 2, 1);
            FloatVector a0 = FloatVector.broadcast(SPECIES, a[r0 + p]);
            FloatVector a1 = FloatVector.broadcast(SPECIES, a[r1 + p]);
            FloatVector a2 = FloatVector.broadcast(SPECIES, a[r2 + p]);
            FloatVector a3 = FloatVector.broadcast(SPECIES, a[r3 + p]);
            FloatVector a4 = FloatVector.broadcast(SPECIES, a[r4 + p]);
            FloatVector a5 = FloatVector.broadcast(SPECIES, a[r5 + p]);
            c00 = fma(a0, b0, c00);
            c01 = fma(a0, b1, c01);
            c10 = fma(a1, b0, c10);
            c11 = fma(a1, b1, c11);
            c20 = fma(a2, b0, c20);
            c21 = fma(a2, b1, c21);
            c30 = fma(a3, b0, c30);
            c31 = fma(a3, b1, c31);
            c40 = fma(a4, b0, c40);
            c41 = fma(a4, b1, c41);
            c50 = fma(a5, b0, c50);
            c51 = fma(a5, b1, c51);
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

    private static void fourVectors(
            float[] a, int at, int stride, int last, int terms, PackedB b, int bStart, float[] sums, int corner) {
        int r0 = at, r1 = at + Math.min(1, last) * stride, r2 = at + Math.min(2, last) * stride;
        int r3 = at + Math.min(3, last) * stride, r4 = at + Math.min(4, last) * stride, r5 = at + last * stride;
        MemorySegment aligned = b.sliver(bStart);
        float[] array = b.array;
        int depth = Math.max(0, Math.min(terms, LongSums.MAX_TERMS));
        FloatVector zero = FloatVector.zero(SPECIES);
        FloatVector c00 = zero, c01 = zero, c02 = zero, c03 = zero;
        FloatVector c10 = zero, c11 = zero, c12 = zero, c13 = zero;
        FloatVector c20 = zero, c21 = zero, c22 = zero, c23 = zero;
        FloatVector c30 = zero, c31 = zero, c32 = zero, c33 = zero;
        FloatVector c40 = zero, c41 = zero, c42 = zero, c43 = zero;
        FloatVector c50 = zero, c51 = zero, c52 = zero, c53 = zero;
        for (int p = 0; p < depth; p++) {
            FloatVector b0 = load(aligned, array, bStart, p, 4, 0);
            FloatVector b1 = load(aligned, array, bStart, p, 4, 1);
            FloatVector b2 = load(aligned, array, bStart, p, 4, 2);
            FloatVector b3 = load(aligned, array, bStart, p, 4, 3);
            FloatVector a0 = FloatVector.broadcast(SPECIES, a[r0 + p]);
            FloatVector a1 = FloatVector.broadcast(SPECIES, a[r1 + p]);
            FloatVector a2 = FloatVector.broadcast(SPECIES, a[r2 + p]);
            FloatVector a3 = FloatVector.broadcast(SPECIES, a[r3 + p]);
            FloatVector a4 = FloatVector.broadcast(SPECIES, a[r4 + p]);
            FloatVector a5 = FloatVector.broadcast(SPECIES, a[r5 + p]);
            c00 = fma(a0, b0, c00);
            c01 = fma(a0, b1, c01);
            c02 = fma(a0, b2, c02);
            c03 = fma(a0, b3, c03);
            c10 = fma(a1, b0, c10);
            c11 = fma(a1, b1, c11);
            c12 = fma(a1, b2, c12);
            c13 = fma(a1, b3, c13);
            c20 = fma(a2, b0, c20);
            c21 = fma(a2, b1, c21);
            c22 = fma(a2, b2, c22);
            c23 = fma(a2, b3, c23);
            c30 = fma(a3, b0, c30);
            c31 = fma(a3, b1, c31);
            c32 = fma(a3, b2, c32);
            c33 = fma(a3, b3, c33);
            c40 = fma(a4, b0, c40);
            c41 = fma(a4, b1, c41);
            c42 = fma(a4, b2, c42);
            c43 = fma(a4, b3, c43);
            c50 = fma(a5, b0, c50);
            c51 = fma(a5, b1, c51);
            c52 = fma(a5, b2, c52);
            c53 = fma(a5, b3, c53);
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

    // C2 inlines these three: they are short, and each kernel has one loop, so every call of them is hot.

    /** Vector number {@code next} from row p on, in a sliver that is {@code width} vectors wide. */
    private static FloatVector load(MemorySegment aligned, float[] array, int bStart, int p, int width, int next) {
        return PackedB.ALIGNED
                ? FloatVector.fromMemorySegment(
                        SPECIES,
                        aligned,
                        (long) p * (width * VECTOR_BYTES) + next * VECTOR_BYTES,
                        ByteOrder.nativeOrder())
                : FloatVector.fromArray(SPECIES, array, bStart + p * (width * LANES) + next * LANES);
    }

    static FloatVector step(FloatVector c, float a, FloatVector b) {
        return fma(FloatVector.broadcast(SPECIES, a), b, c);
    }

    private static FloatVector fma(FloatVector a, FloatVector b, FloatVector c) {
        return Jit.HAS_FMA ? a.fma(b, c) : a.mul(b).add(c);
    }
}
