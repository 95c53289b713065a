package gradus.simd.gemm;

import static gradus.simd.gemm.Blocking.SUMS_STRIDE;
import static gradus.simd.gemm.InPlaceKernel.step;
import static gradus.simd.gemm.Lanes.LANES;
import static gradus.simd.gemm.Lanes.SPECIES;

import jdk.incubator.vector.FloatVector;

/**
 * The kernel for an A with very few rows: a row of C is a sum of scaled rows of B. Nothing is packed. B is read once,
 * eight rows side by side, which the processor prefetches while the kernel multiplies.
 */
public final class ScaledRows {
    private static final int ROWS = 8;

    private ScaledRows() {}

    /** Adds a strip of A times these cells of B to {@code sums}. */
    public static void add(Block a, Block b, Range strip, Range cols, Range depth, float[] sums) {
        int grouped = depth.end() - depth.size() % ROWS, vectored = SPECIES.loopBound(cols.size());
        for (int p = depth.start(); p < grouped; p += ROWS) {
            eightRows(a, b, strip, cols, p, sums);
        }
        // The last few columns, and the last few rows.
        for (int p = vectored < cols.size() ? depth.start() : grouped; p < depth.end(); p++) {
            for (int i = 0, j = p < grouped ? vectored : 0; i < strip.size() && j < cols.size(); i++) {
                float aip = a.data()[a.index(strip.start() + i, p)];
                FloatRuns.addScaled(
                        aip, b.data(), b.index(p, cols.start() + j), sums, i * SUMS_STRIDE + j, cols.size() - j);
            }
        }
    }

    /**
     * One vector of each of the eight rows stays in a register, and meets every row of A. Keep this above 325 bytes of
     * bytecode: if C2 inlined it, it could run out of room for the steps, and would then box their vectors.
     */
    private static void eightRows(Block left, Block right, Range strip, Range cols, int p, float[] sums) {
        float[] a = left.data(), b = right.data();
        int aAt = left.index(strip.start(), p), aStride = left.stride(), bStride = right.stride();
        int height = strip.size(), width = SPECIES.loopBound(cols.size());
        for (int j = 0, bAt = right.index(p, cols.start()); j < width; j += LANES, bAt += LANES) {
            FloatVector b0 = FloatVector.fromArray(SPECIES, b, bAt);
            FloatVector b1 = FloatVector.fromArray(SPECIES, b, bAt + bStride);
            FloatVector b2 = FloatVector.fromArray(SPECIES, b, bAt + 2 * bStride);
            FloatVector b3 = FloatVector.fromArray(SPECIES, b, bAt + 3 * bStride);
            FloatVector b4 = FloatVector.fromArray(SPECIES, b, bAt + 4 * bStride);
            FloatVector b5 = FloatVector.fromArray(SPECIES, b, bAt + 5 * bStride);
            FloatVector b6 = FloatVector.fromArray(SPECIES, b, bAt + 6 * bStride);
            FloatVector b7 = FloatVector.fromArray(SPECIES, b, bAt + 7 * bStride);
            for (int i = 0, at = aAt; i < height; i++, at += aStride) {
                FloatVector c = FloatVector.fromArray(SPECIES, sums, i * SUMS_STRIDE + j);
                c = step(step(step(step(c, a[at], b0), a[at + 1], b1), a[at + 2], b2), a[at + 3], b3);
                c = step(step(step(step(c, a[at + 4], b4), a[at + 5], b5), a[at + 6], b6), a[at + 7], b7);
                c.intoArray(sums, i * SUMS_STRIDE + j);
            }
        }
    }
}
