package gradus.simd.gemm;

import gradus.core.Settings;
import gradus.core.VectorModule;
import gradus.core.matmul.MatmulVariant;
import java.util.Optional;

/** What every rung on the Vector API says about this JVM. */
public interface VectorVariant extends MatmulVariant {

    @Override
    default Optional<String> obstacle(Settings settings) {
        return VectorModule.obstacle();
    }

    @Override
    default Optional<String> warning() {
        return Jit.warning();
    }

    @Override
    default void warmUp(Settings settings) {
        WarmUp.packedKernels();
    }
}
