package gradus.core.matmul;

/** A matrix that can be read piece by piece: one held in memory, or one that a seed generates on demand. */
public sealed interface Operand permits Matrix, SeededMatrix {

    int rows();

    int cols();

    float get(int row, int col);

    /** Copies {@code count} cells of one row, from {@code firstCol} on, to {@code into[offset...]}. */
    void copyRow(int row, int firstCol, int count, float[] into, int offset);

    /** All of it in memory. A {@link Matrix} returns itself. */
    Matrix toMatrix();
}
