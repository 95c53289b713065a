package assignment;

import java.util.Arrays;
import jdk.incubator.vector.FloatVector;
import jdk.incubator.vector.VectorSpecies;

/**
 * Keeps a tile of C, four rows by two vectors, in registers while it walks along k.
 *
 * <p>A block of B and four rows of A are first copied into the order in which the tile reads them. A tile that overhangs
 * the edge of C is computed whole, and only its real cells are kept, so the hot loop has no special cases.
 */
public final class Matmul {
    /** The JIT emits vector instructions only for a species that it knows to be constant. */
    private static final VectorSpecies<Float> SPECIES = FloatVector.SPECIES_PREFERRED;

    private static final int LANES = SPECIES.length();
    private static final int MR = 4, NR = 2 * LANES;

    /** A block of B of 256 KB, which fits in a core's L2 cache. */
    private static final int KC = 256, NC = 256;

    private Matmul() {}

    public static int[] multiply(int m, int n, int k, float[] a, float[] b, float[] c, int threads) {
        TwoSmallest search = new TwoSmallest();
        float[] sliver = new float[KC * MR], tile = new float[MR * NR];
        float[][] strips = new float[NC / NR][KC * NR];
        Arrays.fill(c, 0f);
        for (int left = 0; left < n; left += NC) {
            int width = Math.min(NC, n - left);
            for (int top = 0; top < k; top += KC) {
                int depth = Math.min(KC, k - top);
                packB(b, top * n + left, n, depth, width, strips);
                for (int row = 0; row < m; row += MR) {
                    int rows = Math.min(MR, m - row);
                    packA(a, row * k + top, k, rows, depth, sliver);
                    for (int j = 0; j < width; j += NR) {
                        multiplyTile(sliver, strips[j / NR], depth, tile);
                        addTile(tile, rows, Math.min(NR, width - j), c, row * n + left + j, n);
                    }
                    for (int i = row; top + depth == k && i < row + rows; i++) {
                        search.offerRange(c, i * n + left, i * n + left + width, 0);
                    }
                }
            }
        }
        return search.indices();
    }

    /** Cuts a block of B into strips of NR columns, each stored row after row. */
    private static void packB(float[] b, int at, int n, int depth, int width, float[][] strips) {
        for (int p = 0; p < depth; p++) {
            for (int j = 0; j < width; j += NR) {
                System.arraycopy(b, at + p * n + j, strips[j / NR], p * NR, Math.min(NR, width - j));
            }
        }
    }

    /** Stores a few rows of A column after column. */
    private static void packA(float[] a, int at, int k, int rows, int depth, float[] sliver) {
        for (int i = 0; i < rows; i++) {
            for (int p = 0; p < depth; p++) {
                sliver[p * MR + i] = a[at + i * k + p];
            }
        }
    }

    /** Each step makes 6 loads for 8 fused multiply-adds, and the 8 are independent, which hides their latency. */
    private static void multiplyTile(float[] sliver, float[] strip, int depth, float[] tile) {
        // Named locals, since vectors in an array would be objects on the heap.
        FloatVector c00 = FloatVector.zero(SPECIES), c01 = c00, c10 = c00, c11 = c00;
        FloatVector c20 = c00, c21 = c00, c30 = c00, c31 = c00;
        for (int p = 0; p < depth; p++) {
            FloatVector b0 = FloatVector.fromArray(SPECIES, strip, p * NR);
            FloatVector b1 = FloatVector.fromArray(SPECIES, strip, p * NR + LANES);
            FloatVector a0 = FloatVector.broadcast(SPECIES, sliver[p * MR]);
            c00 = a0.fma(b0, c00);
            c01 = a0.fma(b1, c01);
            FloatVector a1 = FloatVector.broadcast(SPECIES, sliver[p * MR + 1]);
            c10 = a1.fma(b0, c10);
            c11 = a1.fma(b1, c11);
            FloatVector a2 = FloatVector.broadcast(SPECIES, sliver[p * MR + 2]);
            c20 = a2.fma(b0, c20);
            c21 = a2.fma(b1, c21);
            FloatVector a3 = FloatVector.broadcast(SPECIES, sliver[p * MR + 3]);
            c30 = a3.fma(b0, c30);
            c31 = a3.fma(b1, c31);
        }
        c00.intoArray(tile, 0);
        c01.intoArray(tile, LANES);
        c10.intoArray(tile, NR);
        c11.intoArray(tile, NR + LANES);
        c20.intoArray(tile, 2 * NR);
        c21.intoArray(tile, 2 * NR + LANES);
        c30.intoArray(tile, 3 * NR);
        c31.intoArray(tile, 3 * NR + LANES);
    }

    /** Whole vectors as far as they go, and then the tail cell by cell. */
    private static void addTile(float[] tile, int rows, int cols, float[] c, int at, int n) {
        for (int i = 0; i < rows; i++) {
            int j = 0;
            for (; j + LANES <= cols; j += LANES) {
                FloatVector sum = FloatVector.fromArray(SPECIES, c, at + i * n + j);
                sum.add(FloatVector.fromArray(SPECIES, tile, i * NR + j)).intoArray(c, at + i * n + j);
            }
            for (; j < cols; j++) {
                c[at + i * n + j] += tile[i * NR + j];
            }
        }
    }
}
