package gradus.cuda;

import gradus.core.Rung;
import gradus.core.Tier;
import gradus.cuda.matmul.GpuVariant;
import gradus.cuda.matmul.Multiplier;
import gradus.cuda.matmul.TiledKernel;

/** The rung whose kernel and lesson are in {@code registers.cu}. */
public final class CudaRegisters extends GpuVariant {

    @Override
    public Rung rung() {
        return new Rung("cuda-registers", Tier.GPU, 40, "each thread keeps 8x8 sums in registers");
    }

    @Override
    public Multiplier.Factory multiplier() {
        return TiledKernel.named("registers");
    }
}
