package gradus.cuda.tensor;

import gradus.core.Settings;
import gradus.core.matmul.Shape;
import gradus.cuda.matmul.Multiplier;
import gradus.gpu.DeviceArena;
import gradus.gpu.Gpu;
import gradus.gpu.Version;
import java.util.Optional;

/** The top rung on one GPU, whose kernel and lesson are in {@code wgmma.cu}. */
public final class CudaTensor extends TensorRung {

    public CudaTensor() {
        super("cuda-tensor", 90, "copy engine and tensor cores run by themselves");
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
    public Multiplier create(DeviceArena workspace, Shape shape) {
        return new TensorMultiplier(workspace, shape, "wgmma", /* persistent= */ true);
    }

    @Override
    double overFp32Peak(Gpu gpu) {
        return 3.55; // Measured on an H100, for the kernel alone.
    }
}
