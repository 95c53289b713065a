package gradus.mpi.grid;

import gradus.core.matmul.Shape;
import gradus.ranks.comm.Communicator;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.stream.IntStream;

/** One rank's place in the grid, and the memory that goes with it. */
public final class GridRank implements AutoCloseable {
    private static final int PAGE_BYTES = 4096;

    private final Communicator world;
    private final Grid grid;
    private final int threads;
    private final Arena arena = Arena.ofShared();

    private final float[] c;
    private long bytes;

    GridRank(Communicator launched, Grid grid, int threads) {
        this.world = launched.subgroup(IntStream.range(0, grid.size()).toArray());
        this.grid = grid;
        this.threads = threads;
        this.c = new float[blockOfC().cells()];
        this.bytes = (long) c.length * Float.BYTES;
    }

    /** All the ranks of the grid. */
    public Communicator world() {
        return world;
    }

    /** The ranks of this grid row, which need the same rows of A. */
    public Communicator gridRow() {
        int first = world.rank() / grid.cols() * grid.cols();
        return world.subgroup(IntStream.range(first, first + grid.cols()).toArray());
    }

    /** The ranks of this grid column, which need the same columns of B. */
    public Communicator gridColumn() {
        return world.subgroup(IntStream.range(0, grid.rows())
                .map(row -> row * grid.cols() + world.rank() % grid.cols())
                .toArray());
    }

    public Grid grid() {
        return grid;
    }

    public Shape shape() {
        return grid.shape();
    }

    /** The block that this rank makes. */
    public Submatrix blockOfC() {
        return grid.block(world.rank());
    }

    /** All of A that the block needs. */
    public Submatrix rowsOfA() {
        return new Submatrix(
                Submatrix.Of.A, blockOfC().firstRow(), 0, blockOfC().rows(), shape().k());
    }

    /** All of B that the block needs. */
    public Submatrix columnsOfB() {
        return new Submatrix(
                Submatrix.Of.B,
                0,
                blockOfC().firstCol(),
                shape().k(),
                blockOfC().cols());
    }

    /** The block's cells, row by row. */
    public float[] c() {
        return c;
    }

    int threads() {
        return threads;
    }

    /** Memory off the heap, which MPI sends and receives without a copy. */
    public MemorySegment allocate(long size) {
        bytes += size;
        return arena.allocate(size, size < PAGE_BYTES ? Float.BYTES : PAGE_BYTES);
    }

    /** Counts memory from elsewhere as this rank's, and cuts off a peer that still copies it once the job has ended. */
    MemorySegment adopt(MemorySegment memory) {
        bytes += memory.byteSize();
        return memory.reinterpret(arena, null);
    }

    long bytes() {
        return bytes;
    }

    @Override
    public void close() {
        if (arena.scope().isAlive()) {
            arena.close();
        }
    }
}
