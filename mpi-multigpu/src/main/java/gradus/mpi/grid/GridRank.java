package gradus.mpi.grid;

import static gradus.core.Memory.PAGE_BYTES;

import gradus.core.Settings;
import gradus.core.matmul.Shape;
import gradus.mpi.grid.Submatrix.Of;
import gradus.ranks.comm.Comm;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.Optional;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** One rank's place in the grid, and the memory and the processor that go with it. All are freed when the job ends. */
public final class GridRank implements AutoCloseable {
    private final Comm world;
    private final Grid grid;
    private final Submatrix block;
    private final int threads;
    private final Arena arena = Arena.ofShared();

    private final float[] c;
    private long bytes;
    private @Nullable LocalGemm gemm;
    private @Nullable RankGpu gpu;

    GridRank(Comm launched, Grid grid, int threads) {
        this.world = launched.subgroup(IntStream.range(0, grid.size()).toArray());
        this.grid = grid;
        this.block = grid.block(world.rank());
        this.threads = threads;
        this.c = new float[block.cells()];
        this.bytes = (long) c.length * Float.BYTES;
    }

    /** All the ranks of the grid. */
    public Comm world() {
        return world;
    }

    /** The ranks of this grid row, which need the same rows of A. */
    public Comm gridRow() {
        int first = world.rank() / grid.cols() * grid.cols();
        return world.subgroup(IntStream.range(first, first + grid.cols()).toArray());
    }

    /** The ranks of this grid column, which need the same columns of B. */
    public Comm gridColumn() {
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
        return block;
    }

    /** All of A that the block needs. */
    public Submatrix rowsOfA() {
        return new Submatrix(Of.A, block.firstRow(), 0, block.rows(), shape().k());
    }

    /** All of B that the block needs. */
    public Submatrix columnsOfB() {
        return new Submatrix(Of.B, 0, block.firstCol(), shape().k(), block.cols());
    }

    /** The block's cells, row by row. */
    public float[] c() {
        return c;
    }

    /** This rank's threads, ready to multiply panels of up to this depth into its block. */
    public LocalGemm openGemm(int depth) {
        gemm = new LocalGemm(this, depth, threads);
        return gemm;
    }

    /** This rank's GPU. All the ranks of the grid call this together. */
    public RankGpu openGpu(Settings settings) {
        gpu = new RankGpu(this, settings);
        return gpu;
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

    Optional<RankGpu> gpu() {
        return Optional.ofNullable(gpu);
    }

    long bytes() {
        return bytes;
    }

    @Override
    public void close() {
        arena.close(); // First, since the GPU frees memory that the arena has adopted.
        gpu().ifPresent(used -> used.product().close());
        Optional.ofNullable(gemm).ifPresent(LocalGemm::close);
    }
}
