package gradus.simd;

import gradus.core.Settings;
import gradus.core.VectorModule;
import gradus.core.matmul.MatmulVariant;
import gradus.simd.gemm.Jit;
import gradus.simd.gemm.StripWorker;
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

    /** Warms what the packed rungs share: packing, the micro-kernel, the update and the search. */
    @Override
    default void warmUp(Settings settings) {
        StripWorker.warmUp(true);
    }
}
