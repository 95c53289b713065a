package gradus.mpi.grid;

import static java.lang.foreign.ValueLayout.JAVA_FLOAT;

import gradus.core.matmul.SeededMatrix;
import gradus.core.matmul.SeededMatrix.Fill;
import gradus.core.matmul.TwoSmallest;
import gradus.simd.SimdPacked;
import gradus.simd.gemm.Block;
import gradus.simd.gemm.Gemm;
import gradus.simd.gemm.MicroKernel;
import gradus.simd.gemm.Output;
import gradus.simd.gemm.Source;
import gradus.simd.gemm.WarmUp;
import gradus.threads.Threads;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** The {@code threads} rung's kernel on one rank's block of C, fed from memory off the heap. */
public final class LocalGemm {
    /** Below this, cold code is done sooner than it can be compiled. */
    private static final double WARM_UP_FLOPS = 1e6;

    /** Once is enough. If the code never stops allocating in this JVM, every job would wait for it in vain. */
    private static volatile boolean warmedUp;

    private final GridRank rank;
    private final Submatrix block;
    private final Gemm gemm;
    private @Nullable Output output;
    private final Thread rankThread = Thread.currentThread();

    LocalGemm(GridRank rank, int depth, int threads) {
        this.rank = rank;
        this.block = rank.blockOfC();
        if (!warmedUp && 2.0 * block.cells() * rank.shape().k() > WARM_UP_FLOPS) {
            warmUp();
        }
        this.gemm = Threads.gemm(block.rows(), block.cols(), depth, threads, true);
    }

    /**
     * Adds one panel's product to the block. The panel that starts at 0 clears the block first, and the one that ends
     * at k searches the cells as it finishes them.
     *
     * @return the block's two smallest cells, which are none before the last panel
     */
    public TwoSmallest addPanel(MemorySegment a, MemorySegment b, int firstK, int depth) {
        if (firstK == 0) {
            int n = rank.shape().n();
            output = new Output(
                            Block.of(rank.c(), block.rows(), block.cols()),
                            rank.shape().k())
                    .searchedAs(block.firstRow() * n + block.firstCol(), n);
        }
        return gemm.multiply(
                new Panel(this, a, block.rows(), depth),
                new Panel(this, b, depth, block.cols()),
                Objects.requireNonNull(output).from(firstK));
    }

    void close() {
        gemm.close();
    }

    /** With this class's own panels and both kinds of output: code compiled for others would be thrown away. */
    private void warmUp() {
        int m = 2 * MicroKernel.MR + 1, n = 3 * MicroKernel.NR - 1, k = 7;
        float[] cells = new SeededMatrix(m, n, Fill.UNIFORM, 0).toMatrix().values();
        Block c = Block.of(cells.clone(), m, n);
        try (Arena arena = Arena.ofShared();
                Gemm toy = SimdPacked.gemm(m, n, k)) {
            MemorySegment input = arena.allocateFrom(JAVA_FLOAT, cells);
            Panel a = new Panel(this, input, m, k),
                    b = new Panel(this, input, k, n),
                    evenA = new Panel(this, input, m, k - 1),
                    evenB = new Panel(this, input, k - 1, n);
            Output toyC = new Output(c, 2L * k - 1);
            WarmUp.untilCompiled(() -> {
                toy.multiply(a, b, toyC);
                toy.multiply(evenA, evenB, toyC.from(k));
            });
        }
        warmedUp = true;
    }

    private record Panel(LocalGemm owner, MemorySegment cells, int rows, int cols) implements Source {

        /** MPI moves data only while it is called, and the kernel packs a new block every few milliseconds. */
        @Override
        public void copyRow(int row, int col, int count, float[] into) {
            if (row == 0 && Thread.currentThread().equals(owner.rankThread)) {
                owner.rank.world().progress();
            }
            MemorySegment.copy(cells, JAVA_FLOAT, ((long) row * cols + col) * Float.BYTES, into, 0, count);
        }
    }
}
