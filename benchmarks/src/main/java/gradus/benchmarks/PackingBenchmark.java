package gradus.benchmarks;

import gradus.core.matmul.Shape;
import gradus.simd.gemm.BlockProduct;
import gradus.simd.gemm.Blocking;
import gradus.simd.gemm.PackedB;
import gradus.simd.gemm.Workspace;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.OperationsPerInvocation;

/** Packing a whole operand of a 2048×2048 product, in GB/s. */
public class PackingBenchmark extends VectorBenchmark {
    private static final int N = 2048;

    private final BlockProduct product =
            BlockProduct.of(Shape.square(N), uniform(N, N), uniform(N, N), new float[N * N]);
    private final Blocking blocking = Blocking.of(N, N, N, 1);
    private final Workspace workspace = new Workspace(blocking);
    private final PackedB packedB = new PackedB(workspace);

    @Benchmark
    @OperationsPerInvocation(N * N * Float.BYTES)
    public void packA() {
        workspace.forEachPanel(product, panel -> panel.pack(0, panel.rows()));
    }

    @Benchmark
    @OperationsPerInvocation(N * N * Float.BYTES)
    public void packB() {
        for (int row = 0; row < N; row += blocking.kc()) {
            for (int col = 0; col < N; col += blocking.nc()) {
                packedB.pack(product.b(), row, col, Math.min(blocking.kc(), N - row), Math.min(blocking.nc(), N - col));
            }
        }
    }
}
