package gradus.cuda.ep;

import gradus.core.Rung;
import gradus.core.Tier;
import gradus.cuda.ep.device.DeviceMover;
import gradus.cuda.ep.device.OneGpuVariant;

/** The rung whose kernels and lessons are in {@code ep/layout.cu}, {@code dispatch.cu} and {@code combine.cu}. */
public final class CudaEp extends OneGpuVariant {

    public CudaEp() {
        super(DeviceMover::tuned);
    }

    @Override
    public Rung rung() {
        return new Rung("cuda", Tier.GPU, 20, "read each token once, 16 bytes at a time");
    }
}
