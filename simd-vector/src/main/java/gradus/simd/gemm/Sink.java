package gradus.simd.gemm;

import gradus.core.matmul.TwoSmallest;

/** Where finished tiles go: a block of C, or for Strassen several at once. */
public interface Sink {

    /**
     * Takes one panel's share of the rows×cols cells from (row, col) on, and drops those beyond its own edge.
     *
     * @param sums rows that are {@link Blocking#SUMS_STRIDE} apart
     */
    void store(float[] sums, int row, int col, int rows, int cols, boolean firstPanel);

    /** Says that those cells have had their last panel, and may be searched while they are in the cache. */
    void finish(int row, int col, int rows, int cols, TwoSmallest search);
}
