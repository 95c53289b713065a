package gradus.simd.gemm;

import gradus.core.matmul.HostJob;
import gradus.core.matmul.Minima;
import gradus.core.matmul.Shape;
import java.util.Optional;

/** The job that hands whole matrices to a {@link Gemm}. */
public final class GemmJob extends HostJob {
    private final Gemm gemm;

    public GemmJob(Shape shape, Gemm gemm) {
        super(shape);
        this.gemm = gemm;
    }

    @Override
    protected Minima compute(float[] a, float[] b, float[] c) {
        int m = shape().m(), n = shape().n(), k = shape().k();
        return gemm.multiply(Block.of(a, m, k), Block.of(b, k, n), new Output(Block.of(c, m, n), k))
                .minima(n);
    }

    @Override
    public Optional<String> detail() {
        return Optional.of(gemm.describe());
    }

    @Override
    protected void doClose() {
        gemm.close();
    }
}
