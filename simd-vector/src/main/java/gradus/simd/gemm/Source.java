package gradus.simd.gemm;

/** An operand as packing sees it: a block of memory, or for Strassen a sum of blocks that is never stored. */
public interface Source {

    int rows();

    int cols();

    /** Copies {@code count} cells of one row, from {@code col} on, to the start of {@code into}. */
    void copyRow(int row, int col, int count, float[] into);
}
