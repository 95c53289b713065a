package gradus.cuda;

import gradus.core.Rung;
import gradus.core.Settings;
import gradus.core.Tier;
import gradus.core.matmul.MatmulJob;
import gradus.core.matmul.Shape;
import gradus.cuda.cublas.CublasVariant;
import gradus.cuda.cublas.PinnedJob;

/**
 * The yardstick for end-to-end times: what a C program with its matrices already in pinned memory would do. Its timed
 * run is upload, SGEMM, search and download, one after the other.
 */
public final class CublasPinned extends CublasVariant {

    @Override
    public Rung rung() {
        return new Rung("cublas-pinned", Tier.GPU, 20, "upload, cuBLAS and download, from pinned memory");
    }

    @Override
    public MatmulJob prepare(Shape shape, Settings settings) {
        return new PinnedJob(shape, settings, multiplier());
    }
}
