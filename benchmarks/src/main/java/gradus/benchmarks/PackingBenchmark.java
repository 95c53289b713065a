package gradus.benchmarks;

import gradus.simd.gemm.Block;
import gradus.simd.gemm.Blocking;
import gradus.simd.gemm.PackedA;
import gradus.simd.gemm.PackedB;
import gradus.simd.gemm.Range;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.OperationsPerInvocation;

/** Packing a whole operand of a 2048×2048 product, in GB/s. */
public class PackingBenchmark extends VectorBenchmark {
    private static final int N = 2048;

    private static final Range ALL = Range.upTo(N);

    private final Block matrix = Block.of(uniform(N, N), N, N);
    private final Blocking blocking = Blocking.of(N, N, N, 1, true);
    private final PackedA packedA = new PackedA(blocking);
    private final PackedB packedB = new PackedB(blocking);

    @Benchmark
    @OperationsPerInvocation(N * N * Float.BYTES)
    public void packA() {
        ALL.cut(blocking.kc()).forEach(depth -> packedA.pack(matrix, ALL, depth));
    }

    @Benchmark
    @OperationsPerInvocation(N * N * Float.BYTES)
    public void packB() {
        for (Range depth : ALL.cut(blocking.kc())) {
            ALL.cut(blocking.nc()).forEach(cols -> packedB.pack(matrix, depth, cols));
        }
    }
}
