package gradus.mpi.internal.matmul;

import static java.lang.foreign.ValueLayout.JAVA_FLOAT;

import gradus.core.matmul.AtomicTwoSmallest;
import gradus.core.matmul.SeededMatrix;
import gradus.core.matmul.SeededMatrix.Fill;
import gradus.core.matmul.TwoSmallest;
import gradus.simd.gemm.Block;
import gradus.simd.gemm.BlockProduct;
import gradus.simd.gemm.MicroKernel;
import gradus.simd.gemm.Output;
import gradus.simd.gemm.PackedGemm;
import gradus.simd.gemm.Source;
import gradus.simd.gemm.WarmUp;
import gradus.threads.team.ThreadedGemm;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;

/** The {@code threads} rung's kernel on one rank's block of C, fed from memory off the heap. */
public final class LocalGemm implements AutoCloseable {
    /** Below this, cold code is done sooner than it can be compiled. */
    private static final double WARM_UP_FLOPS = 1e6;

    private final GridRank seat;
    private final Region block;
    private final ThreadedGemm gemm;
    private final Thread rankThread = Thread.currentThread();

    /** For panels of up to this depth. */
    public LocalGemm(GridRank seat, int depth) {
        this.seat = seat;
        this.block = seat.block();
        if (2.0 * block.cells() * seat.shape().k() > WARM_UP_FLOPS) {
            warmUp();
        }
        this.gemm = new ThreadedGemm(block.rows(), block.cols(), depth, seat.threads());
    }

    public static String detail() {
        return MicroKernel.describe();
    }

    /**
     * Adds one panel's product to the block. The panel that starts at 0 clears the block first, and the one that ends
     * at k searches the cells as it finishes them.
     *
     * @return the block's two smallest cells, which are none before the last panel
     */
    public TwoSmallest addPanel(MemorySegment a, MemorySegment b, int firstK, int depth) {
        Block c = Block.of(seat.c(), block.rows(), block.cols());
        Output output = firstK == 0 ? Output.overwrite(c) : Output.add(c);
        int n = seat.shape().n();
        boolean last = firstK + depth == seat.shape().k();
        AtomicTwoSmallest search = new AtomicTwoSmallest();
        gemm.multiply(
                new BlockProduct(
                        new Panel(a, block.rows(), depth),
                        new Panel(b, depth, block.cols()),
                        last ? output.searchedAs(block.firstRow() * n + block.firstCol(), n) : output),
                search);
        TwoSmallest found = new TwoSmallest();
        if (last) {
            search.minima(n).cells().forEach(cell -> found.offer(cell.value(), cell.row() * n + cell.col()));
        }
        return found;
    }

    @Override
    public void close() {
        gemm.close();
    }

    /** With this class's own panels and both kinds of output: code compiled for others would be thrown away. */
    private void warmUp() {
        int m = 2 * MicroKernel.MR + 1, n = 3 * MicroKernel.NR - 1, k = 7;
        float[] cells = new SeededMatrix(m, n, Fill.UNIFORM, 0).toMatrix().values();
        Block c = Block.of(cells.clone(), m, n);
        try (Arena arena = Arena.ofShared();
                PackedGemm toy = new PackedGemm(m, n, k)) {
            MemorySegment input = arena.allocateFrom(JAVA_FLOAT, cells);
            Panel a = new Panel(input, m, k),
                    b = new Panel(input, k, n),
                    evenA = new Panel(input, m, k - 1),
                    evenB = new Panel(input, k - 1, n);
            BlockProduct first = new BlockProduct(a, b, Output.overwrite(c));
            BlockProduct last = new BlockProduct(evenA, evenB, Output.add(c).searched());
            WarmUp.untilCompiled(() -> {
                toy.multiply(first, new TwoSmallest());
                toy.multiply(last, new TwoSmallest());
            });
        }
    }

    private final class Panel implements Source {
        private final MemorySegment cells;
        private final int rows;
        private final int cols;

        Panel(MemorySegment cells, int rows, int cols) {
            this.cells = cells;
            this.rows = rows;
            this.cols = cols;
        }

        @Override
        public int rows() {
            return rows;
        }

        @Override
        public int cols() {
            return cols;
        }

        /** MPI moves data only while it is called, and the kernel packs a new block every few milliseconds. */
        @Override
        public void copyRow(int row, int col, int count, float[] into) {
            if (row == 0 && Thread.currentThread().equals(rankThread)) {
                seat.group().progress();
            }
            MemorySegment.copy(cells, JAVA_FLOAT, ((long) row * cols + col) * Float.BYTES, into, 0, count);
        }
    }
}
