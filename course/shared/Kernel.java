package assignment;

import jdk.incubator.vector.FloatVector;
import jdk.incubator.vector.VectorSpecies;

/**
 * One thread's product. It keeps a tile of C, four rows by two vectors, in registers while it walks along k.
 *
 * <p>A block of B and four rows of A are first copied into the order in which the tile reads them. A tile that overhangs
 * the edge of C is computed whole, and only its real cells are kept, so the hot loop has no special cases.
 */
final class Kernel {
    /** The JIT emits vector instructions only for a species that it knows to be constant. */
    private static final VectorSpecies<Float> SPECIES = FloatVector.SPECIES_PREFERRED;

    private static final int LANES = SPECIES.length();

    /** 8 sums, 2 vectors of B and 4 of A fit in AVX2's 16 registers. Six rows spill, and halve the speed on Zen 3. */
    private static final int MR = 4, NR = 2 * LANES;

    /** A block of B of 320 KB, which fits in a core's L2 cache. */
    private static final int KC = 256, NC = 320;

    private Kernel() {}

    /** Adds a times b to c. Copying b is repaid by a few hundred rows, and copying a by a few hundred columns. */
    static void addProduct(Block a, Block b, Block c) {
        int most = Math.min(KC, b.rows());
        float[] sliver = new float[most * MR], tile = new float[MR * NR];
        float[][] strips = new float[Math.ceilDiv(Math.min(NC, c.cols()), NR)][most * NR];
        for (int left = 0; left < c.cols(); left += NC) {
            int width = Math.min(NC, c.cols() - left);
            for (int top = 0; top < b.rows(); top += KC) {
                int depth = Math.min(KC, b.rows() - top);
                packB(b, top, left, depth, width, strips);
                for (int row = 0; row < c.rows(); row += MR) {
                    int rows = Math.min(MR, c.rows() - row);
                    packA(a, row, top, rows, depth, sliver);
                    for (int j = 0; j < width; j += NR) {
                        multiplyTile(sliver, strips[j / NR], depth, tile);
                        addTile(tile, rows, Math.min(NR, width - j), c, c.index(row, left + j));
                    }
                }
            }
        }
    }

    /** Cuts a block of B into strips of NR columns, each stored row after row. */
    private static void packB(Block b, int top, int left, int depth, int width, float[][] strips) {
        for (int p = 0; p < depth; p++) {
            for (int j = 0; j < width; j += NR) {
                System.arraycopy(
                        b.cells(), b.index(top + p, left + j), strips[j / NR], p * NR, Math.min(NR, width - j));
            }
        }
    }

    /** Stores a few rows of A column after column. */
    private static void packA(Block a, int row, int left, int rows, int depth, float[] sliver) {
        float[] cells = a.cells();
        for (int i = 0; i < rows; i++) {
            int at = a.index(row + i, left);
            for (int p = 0; p < depth; p++) {
                sliver[p * MR + i] = cells[at + p];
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
            FloatVector x = FloatVector.broadcast(SPECIES, sliver[p * MR]);
            c00 = x.fma(b0, c00);
            c01 = x.fma(b1, c01);
            x = FloatVector.broadcast(SPECIES, sliver[p * MR + 1]);
            c10 = x.fma(b0, c10);
            c11 = x.fma(b1, c11);
            x = FloatVector.broadcast(SPECIES, sliver[p * MR + 2]);
            c20 = x.fma(b0, c20);
            c21 = x.fma(b1, c21);
            x = FloatVector.broadcast(SPECIES, sliver[p * MR + 3]);
            c30 = x.fma(b0, c30);
            c31 = x.fma(b1, c31);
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
    private static void addTile(float[] tile, int rows, int cols, Block c, int corner) {
        float[] cells = c.cells();
        for (int i = 0; i < rows; i++) {
            int at = corner + i * c.pitch(), j = 0;
            for (; j + LANES <= cols; j += LANES) {
                FloatVector sum = FloatVector.fromArray(SPECIES, cells, at + j);
                sum.add(FloatVector.fromArray(SPECIES, tile, i * NR + j)).intoArray(cells, at + j);
            }
            for (; j < cols; j++) {
                cells[at + j] += tile[i * NR + j];
            }
        }
    }
}
