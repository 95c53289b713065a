package gradus.cuda.tensor;

import gradus.core.Settings;
import gradus.core.Traits;
import gradus.core.matmul.Shape;
import gradus.cuda.matmul.GpuVariant;
import gradus.cuda.matmul.Multiplier;
import gradus.cuda.tensor.TensorMultiplier.TensorKernel;
import gradus.gpu.Gpu;
import gradus.gpu.Version;
import java.util.Optional;
import java.util.OptionalDouble;

/** The top rung on one GPU, whose kernel and lesson are in {@code wgmma.cu}. */
public final class CudaTensor extends GpuVariant {
    private static final TensorKernel KERNEL = new TensorKernel("wgmma", true);

    /** Measured on an H100, for the kernel alone. */
    private static final double OVER_FP32_PEAK = 3.55;

    public CudaTensor() {
        super("cuda-tensor", 90, "copy engine and tensor cores run by themselves");
    }

    @Override
    public Traits traits() {
        return Traits.TENSOR_CORES;
    }

    @Override
    public Optional<String> obstacle(Settings settings) {
        return Gpu.hardwareObstacle(settings)
                .or(() -> obstacle(Gpu.of(settings).name(), Gpu.of(settings).capability()));
    }

    static Optional<String> obstacle(String gpu, Version capability) {
        String instead = CudaMma.obstacle(gpu, capability).isEmpty() ? "cuda-mma" : "cuda";
        return capability.digits() == 90
                ? Optional.empty()
                : Optional.of(gpu + " has compute capability " + capability
                        + ", and only 9.0 (Hopper) has wgmma. Use the variant " + instead + ".");
    }

    @Override
    public Multiplier.Factory multiplier() {
        return KERNEL;
    }

    @Override
    protected OptionalDouble computeSeconds(Shape shape, Gpu gpu) {
        return OptionalDouble.of(KERNEL.seconds(shape, gpu, OVER_FP32_PEAK * gpu.peakFlops()));
    }
}
