package gradus.cuda;

import gradus.core.Rung;
import gradus.core.Tier;
import gradus.cuda.matmul.GpuVariant;
import gradus.cuda.matmul.Multiplier;
import gradus.cuda.matmul.TiledKernel;

/** The rung whose kernel and lesson are in {@code warptile.cu}. */
public final class CudaWarptile extends GpuVariant {

    @Override
    public Rung rung() {
        return new Rung("cuda-warptile", Tier.GPU, 60, "lay out each warp to avoid bank conflicts");
    }

    @Override
    public Multiplier.Factory multiplier() {
        return TiledKernel.named("warptile");
    }
}
