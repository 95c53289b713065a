package gradus.cuda;

import gradus.core.matmul.Shape;
import gradus.cuda.matmul.Fp32Multiplier;
import gradus.cuda.matmul.GpuVariant;
import gradus.cuda.matmul.Multiplier;
import gradus.gpu.Gpu;
import java.util.OptionalDouble;

/** The best rung on FP32 cores, whose kernel and lesson are in {@code pipelined.cu}. */
public final class CudaPipelined extends GpuVariant {

    public CudaPipelined() {
        super("cuda", 70, "load the next tiles while multiplying these");
    }

    @Override
    public Multiplier.Factory multiplier() {
        return (workspace, _) -> new Fp32Multiplier(workspace.gpu());
    }

    @Override
    protected OptionalDouble computeSeconds(Shape shape, Gpu gpu) {
        return OptionalDouble.of(Fp32Multiplier.seconds(shape, gpu));
    }
}
