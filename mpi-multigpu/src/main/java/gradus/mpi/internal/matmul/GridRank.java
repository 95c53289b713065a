package gradus.mpi.internal.matmul;

import gradus.core.matmul.Shape;
import gradus.ranks.comm.Communicator;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.stream.IntStream;

/** One rank's place in the grid, and the memory that goes with it. */
public final class GridRank implements AutoCloseable {
    private static final int PAGE_BYTES = 4096;

    private final Communicator group;
    private final Grid grid;
    private final int threads;
    private final Arena arena = Arena.ofShared();
    private final Map<InputSlice, MemorySegment> holdings = new LinkedHashMap<>();
    private final float[] c;
    private long bytes;

    GridRank(Communicator world, Grid grid, int threads) {
        this.group = world.subgroup(IntStream.range(0, grid.size()).toArray());
        this.grid = grid;
        this.threads = threads;
        this.c = new float[block().cells()];
        this.bytes = (long) c.length * Float.BYTES;
    }

    /** All the ranks of the grid. */
    public Communicator group() {
        return group;
    }

    /** The ranks of this grid row, which need the same rows of A. */
    public Communicator gridRow() {
        int first = group.rank() / grid.cols() * grid.cols();
        return group.subgroup(IntStream.range(first, first + grid.cols()).toArray());
    }

    /** The ranks of this grid column, which need the same columns of B. */
    public Communicator gridColumn() {
        return group.subgroup(IntStream.range(0, grid.rows())
                .map(row -> row * grid.cols() + group.rank() % grid.cols())
                .toArray());
    }

    public Grid grid() {
        return grid;
    }

    public Shape shape() {
        return grid.shape();
    }

    /** Where this rank's block lies in C. */
    public Region block() {
        return grid.block(group.rank());
    }

    /** The block's cells, row by row. */
    public float[] c() {
        return c;
    }

    public int threads() {
        return threads;
    }

    /** Memory off the heap, which MPI sends and receives without a copy. */
    public MemorySegment allocate(long size) {
        bytes += size;
        return arena.allocate(size, size < PAGE_BYTES ? Float.BYTES : PAGE_BYTES);
    }

    /** Counts memory from elsewhere as this rank's, and cuts off a peer that still copies it once the seat closes. */
    public MemorySegment adopt(MemorySegment memory) {
        bytes += memory.byteSize();
        return memory.reinterpret(arena, null);
    }

    /** Says that this rank starts with these cells. They will be in the returned memory before each product. */
    public MemorySegment hold(InputSlice holding) {
        return hold(holding, allocate(holding.bytes()));
    }

    public MemorySegment hold(InputSlice holding, MemorySegment memory) {
        holdings.put(holding, memory);
        return memory;
    }

    Map<InputSlice, MemorySegment> holdings() {
        return holdings;
    }

    long bytes() {
        return bytes;
    }

    @Override
    public void close() {
        arena.close();
    }
}
