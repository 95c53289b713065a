package gradus.cuda.cublas;

import gradus.core.Settings;
import gradus.core.UnavailableException;
import gradus.cuda.matmul.GpuVariant;
import gradus.cuda.matmul.Multiplier;
import gradus.gpu.Gpu;
import java.util.Optional;

/** The GPU rungs' yardstick: NVIDIA's SGEMM in true FP32, and then a search of C. */
public class Cublas extends GpuVariant {

    public Cublas() {
        this("cublas", 10, "NVIDIA's FP32 library, then a search kernel");
    }

    Cublas(String name, int order, String idea) {
        super(name, order, idea);
    }

    @Override
    public Role role() {
        return Role.YARDSTICK;
    }

    @Override
    public Optional<String> obstacle(Settings settings) {
        return Gpu.hardwareObstacle(settings)
                .or(() -> CublasLibrary.find().isEmpty() ? Optional.of(CublasLibrary.missing()) : Optional.empty());
    }

    @Override
    public Multiplier.Factory multiplier() {
        return CublasLibrary.find().orElseThrow(() -> new UnavailableException(CublasLibrary.missing()));
    }
}
