package gradus.cuda.matmul;

import static org.junit.jupiter.api.Assumptions.abort;

import gradus.core.Settings;
import gradus.core.matmul.Matmul;
import gradus.core.matmul.MatmulVariant;
import gradus.gpu.Gpu;

/** Hands tests what they need of a GPU, or skips them with the reason why there is none. */
public final class Gpus {
    private Gpus() {}

    public static Gpu first() {
        Gpu.obstacle(Settings.defaults()).ifPresent(obstacle -> abort(obstacle));
        return Gpu.of(Settings.defaults());
    }

    public static MatmulVariant variant(String name) {
        MatmulVariant variant = Matmul.variant(name);
        variant.obstacle(Settings.defaults()).ifPresent(obstacle -> abort(obstacle));
        return variant;
    }
}
