package gradus.simd.ep;

import gradus.core.Settings;
import gradus.core.VectorModule;
import gradus.core.ep.EpVariant;
import gradus.simd.gemm.Jit;
import java.util.Optional;

/** What every rung on the vector row kernels says about this JVM. */
public interface VectorEpVariant extends EpVariant {

    @Override
    default Optional<String> obstacle(Settings settings) {
        return VectorModule.obstacle();
    }

    @Override
    default Optional<String> warning() {
        return Jit.warning();
    }
}
