package gradus.simd.gemm;

import gradus.core.matmul.TwoSmallest;

/** Where the micro-kernel's sums go: an {@link Output}, or for Strassen several at once. */
public interface Sink {

    /**
     * Adds the sums over one piece of the depth to these cells of C. After the last piece it also offers the cells to
     * {@code search}, while they are in the cache. Cells beyond the edge of C are dropped.
     *
     * @param sums rows that are {@link Blocking#SUMS_STRIDE} apart
     */
    void update(float[] sums, Range rows, Range cols, Range depth, TwoSmallest search);
}
