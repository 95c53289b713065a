package gradus.cuda.ep;

import gradus.core.Rung;
import gradus.core.Tier;
import gradus.cuda.internal.ep.Mover;
import gradus.cuda.internal.ep.OneGpuVariant;

/** The rung whose kernels and lessons are in {@code ep/layout.cu}, {@code dispatch.cu} and {@code combine.cu}. */
public final class CudaEp extends OneGpuVariant {

    public CudaEp() {
        super(Mover::tuned);
    }

    @Override
    public Rung rung() {
        return new Rung("cuda", Tier.GPU, 20, "read each token once, 16 bytes at a time");
    }
}
