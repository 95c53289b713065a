package gradus.cuda;

import gradus.core.Rung;
import gradus.core.Tier;
import gradus.cuda.matmul.GpuVariant;
import gradus.cuda.matmul.Multiplier;
import gradus.cuda.matmul.TiledKernel;

/** The rung whose kernel and lesson are in {@code vectorized.cu}. */
public final class CudaVectorized extends GpuVariant {

    @Override
    public Rung rung() {
        return new Rung("cuda-vectorized", Tier.GPU, 50, "move four floats with each instruction");
    }

    @Override
    public Multiplier.Factory multiplier() {
        return TiledKernel.named("vectorized");
    }
}
