package gradus.cuda;

import gradus.core.Rung;
import gradus.core.Tier;
import gradus.cuda.matmul.GpuVariant;
import gradus.cuda.matmul.Multiplier;
import gradus.cuda.matmul.TiledKernel;

/** The rung whose kernel and lesson are in {@code shared.cu}. */
public final class CudaShared extends GpuVariant {

    @Override
    public Rung rung() {
        return new Rung("cuda-shared", Tier.GPU, 30, "a block shares its tiles of A and B");
    }

    @Override
    public Multiplier.Factory multiplier() {
        return TiledKernel.named("shared");
    }
}
