package gradus.cuda.tensor;

import gradus.core.Settings;
import gradus.core.matmul.Shape;
import gradus.cuda.matmul.Multiplier;
import gradus.gpu.DeviceArena;
import gradus.gpu.Gpu;
import gradus.gpu.Version;
import java.util.Optional;

/** The first rung on tensor cores, whose kernel and lesson are in {@code mma.cu}. */
public final class CudaMma extends TensorRung {

    public CudaMma() {
        super("cuda-mma", 80, "three FP16 tensor-core products for one in FP32");
    }

    @Override
    public Optional<String> obstacle(Settings settings) {
        return super.obstacle(settings)
                .or(() -> obstacle(Gpu.of(settings).name(), Gpu.of(settings).capability()));
    }

    static Optional<String> obstacle(String gpu, Version capability) {
        return capability.major() >= 8
                ? Optional.empty()
                : Optional.of(gpu + " has compute capability " + capability
                        + ", and this kernel needs 8.0 (Ampere) or later. Use the variant cuda.");
    }

    @Override
    public Multiplier create(DeviceArena workspace, Shape shape) {
        return new TensorMultiplier(workspace, shape, "mma", /* persistent= */ false);
    }

    @Override
    double overFp32Peak(Gpu gpu) {
        // Measured on an H100. The others are guesses from data sheets: a consumer chip's tensor cores, when they sum
        // in FP32, are only about twice as fast as its FP32 cores, so three products gain nothing there.
        return switch (gpu.capability().digits()) {
            case 80 -> 3.0;
            case 90, 100, 103 -> 1.9;
            default -> 0.55;
        };
    }
}
