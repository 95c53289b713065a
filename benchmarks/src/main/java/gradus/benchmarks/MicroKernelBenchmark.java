package gradus.benchmarks;

import static gradus.simd.gemm.MicroKernel.NR;

import gradus.simd.gemm.Block;
import gradus.simd.gemm.Blocking;
import gradus.simd.gemm.MicroKernel;
import gradus.simd.gemm.PackedA;
import gradus.simd.gemm.PackedB;
import gradus.simd.gemm.Range;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.OperationsPerInvocation;

/** The micro-kernel in GFLOP/s, on operands that are in the cache: the ceiling of every packed rung. */
public class MicroKernelBenchmark extends VectorBenchmark {
    /** Whole tiles for every kernel. */
    private static final int ROWS = 12, COLS = 128;

    private static final int DEEP = 512, SHALLOW = 32;
    private static final Range STRIP = Range.upTo(ROWS), BLOCK = Range.upTo(COLS);

    private final Blocking blocking = new Blocking(ROWS, DEEP, COLS, true);
    private final PackedA a = new PackedA(blocking);
    private final PackedB b = new PackedB(blocking);
    private final float[] sums = blocking.newSums();

    public MicroKernelBenchmark() {
        a.pack(Block.of(uniform(ROWS, DEEP), ROWS, DEEP), STRIP, Range.upTo(DEEP));
        b.pack(Block.of(uniform(DEEP, COLS), DEEP, COLS), Range.upTo(DEEP), BLOCK);
    }

    @Benchmark
    @OperationsPerInvocation(2 * ROWS * COLS * DEEP)
    public float[] deep() {
        return multiply(Range.upTo(DEEP));
    }

    /** Shows what it costs to enter the kernel and to store a tile. */
    @Benchmark
    @OperationsPerInvocation(2 * ROWS * COLS * SHALLOW)
    public float[] shallow() {
        return multiply(Range.upTo(SHALLOW));
    }

    private float[] multiply(Range depth) {
        for (int j = 0; j < COLS; j += NR) {
            MicroKernel.multiply(a, b, STRIP, depth, j, sums);
        }
        return sums;
    }
}
