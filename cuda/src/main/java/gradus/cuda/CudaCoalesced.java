package gradus.cuda;

import gradus.core.Rung;
import gradus.core.Tier;
import gradus.cuda.matmul.GpuVariant;
import gradus.cuda.matmul.Multiplier;
import gradus.cuda.matmul.TiledKernel;

/** The rung whose kernel and lesson are in {@code coalesced.cu}. */
public final class CudaCoalesced extends GpuVariant {

    @Override
    public Rung rung() {
        return new Rung("cuda-coalesced", Tier.GPU, 20, "neighbouring threads read neighbouring words");
    }

    @Override
    public Multiplier.Factory multiplier() {
        return TiledKernel.named("coalesced");
    }
}
