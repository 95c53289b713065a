package gradus.benchmarks;

import static gradus.simd.gemm.MicroKernel.MR;
import static gradus.simd.gemm.MicroKernel.NR;

import gradus.simd.gemm.Block;
import gradus.simd.gemm.Blocking;
import gradus.simd.gemm.MicroKernel;
import gradus.simd.gemm.PackedB;
import gradus.simd.gemm.Workspace;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.OperationsPerInvocation;

/** The micro-kernel in GFLOP/s, on operands that are in the cache: the ceiling of every packed rung. */
public class MicroKernelBenchmark extends VectorBenchmark {
    /** Whole tiles for every kernel. */
    private static final int ROWS = 12, COLS = 128;

    private static final int DEEP = 512, SHALLOW = 32;

    private final MemorySegment a = Arena.ofAuto().allocate(ROWS * Blocking.A_ROW_BYTES, 64);
    private final PackedB b = new PackedB(new Workspace(new Blocking(ROWS, DEEP, COLS)));
    private final float[] sums = new float[MR * Blocking.SUMS_STRIDE];

    public MicroKernelBenchmark() {
        a.copyFrom(MemorySegment.ofArray(uniform(ROWS, (int) Blocking.A_ROW_BYTES / Float.BYTES)));
        b.pack(Block.of(uniform(DEEP, COLS), DEEP, COLS), 0, 0, DEEP, COLS);
    }

    @Benchmark
    @OperationsPerInvocation(2 * ROWS * COLS * DEEP)
    public float[] deep() {
        return multiply(DEEP);
    }

    /** Shows what it costs to enter the kernel and to store a tile. */
    @Benchmark
    @OperationsPerInvocation(2 * ROWS * COLS * SHALLOW)
    public float[] shallow() {
        return multiply(SHALLOW);
    }

    private float[] multiply(int depth) {
        for (int row = 0; row < ROWS; row += MR) {
            for (int col = 0; col < COLS; col += NR) {
                MicroKernel.BEST.multiply(depth, a, row, b, col * depth, sums, col);
            }
        }
        return sums;
    }
}
