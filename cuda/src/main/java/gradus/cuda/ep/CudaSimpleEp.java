package gradus.cuda.ep;

import gradus.core.Rung;
import gradus.core.Tier;
import gradus.cuda.ep.device.DeviceMover;
import gradus.cuda.ep.device.OneGpuVariant;

/** The rung whose kernels and lesson are in {@code ep/simple.cu}. */
public final class CudaSimpleEp extends OneGpuVariant {

    public CudaSimpleEp() {
        super(DeviceMover::simple);
    }

    @Override
    public Rung rung() {
        return new Rung("cuda-simple", Tier.GPU, 10, "a warp for each row, a lane for each channel");
    }
}
