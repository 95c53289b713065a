package gradus.mpi.grid;

import gradus.core.matmul.DistributedVariant.Work;
import gradus.core.matmul.Shape;
import gradus.cuda.matmul.GpuBlock;
import java.io.Serializable;
import java.util.Comparator;
import java.util.stream.IntStream;

/**
 * Ranks laid over C row by row, each making one block. No block is empty, so a small C may have fewer blocks than there
 * are ranks. The ranks beyond {@link #size} then stay idle.
 */
public record Grid(Shape shape, int rows, int cols) implements Serializable {

    /** Whole rows for each rank. */
    public static Grid ofRows(Shape shape, int ranks) {
        return new Grid(shape, Math.min(ranks, shape.m()), 1);
    }

    /** The grid with the squarest blocks, which need the least of A and B for their arithmetic. */
    public static Grid squarest(Shape shape, int ranks) {
        return IntStream.rangeClosed(1, Math.min(ranks, shape.m()))
                .mapToObj(rows -> new Grid(shape, rows, Math.min(ranks / rows, shape.n())))
                .min(Comparator.comparingInt((Grid grid) -> -grid.size())
                        .thenComparingLong(grid -> (long) grid.blockRows() + grid.blockCols())
                        .thenComparingInt(Grid::cols))
                .orElseThrow();
    }

    public int size() {
        return rows * cols;
    }

    public Submatrix block(int rank) {
        Submatrix c = new Submatrix(Submatrix.Of.C, 0, 0, shape.m(), shape.n());
        return c.rowShare(rank / cols, rows).columnShare(rank % cols, cols);
    }

    public GpuBlock gpuBlock(int rank) {
        Submatrix c = block(rank);
        return new GpuBlock(new Shape(c.rows(), c.cols(), shape.k()), c.firstRow(), c.firstCol(), shape.n());
    }

    /** The rows of the tallest block. */
    public int blockRows() {
        return Math.ceilDiv(shape.m(), rows);
    }

    public int blockCols() {
        return Math.ceilDiv(shape.n(), cols);
    }

    /** The cells of A that the tallest block needs: its rows, and all of k. */
    public long stripOfA() {
        return (long) blockRows() * shape.k();
    }

    public long stripOfB() {
        return (long) shape.k() * blockCols();
    }

    /** The bytes that a rank receives if its grid row shares out its strip of A, and its column the strip of B. */
    public double sharedStripBytes() {
        return Float.BYTES * (stripOfA() * (cols - 1.0) / cols + stripOfB() * (rows - 1.0) / rows);
    }

    /** The arithmetic of the largest block, with these messages and those of the final reduction. */
    public Work work(double messages, double bytes) {
        return new Work(2.0 * stripOfA() * blockCols(), messages + 2 * treeDepth(), bytes);
    }

    /** The rounds of a broadcast down a binomial tree, in which the ranks that hold the data double each time. */
    public int treeDepth() {
        return Integer.SIZE - Integer.numberOfLeadingZeros(size() - 1);
    }

    @Override
    public String toString() {
        return rows + "x" + cols;
    }
}
