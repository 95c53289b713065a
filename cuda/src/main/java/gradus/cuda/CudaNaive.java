package gradus.cuda;

import gradus.core.Rung;
import gradus.core.Tier;
import gradus.cuda.matmul.GpuVariant;
import gradus.cuda.matmul.Multiplier;
import gradus.cuda.matmul.TiledKernel;

/** The rung whose kernel and lesson are in {@code naive.cu}. */
public final class CudaNaive extends GpuVariant {

    @Override
    public Rung rung() {
        return new Rung("cuda-naive", Tier.GPU, 10, "one GPU thread for each cell");
    }

    @Override
    public Multiplier.Factory multiplier() {
        return TiledKernel.named("naive");
    }
}
