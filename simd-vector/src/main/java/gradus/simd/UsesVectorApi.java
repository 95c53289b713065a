package gradus.simd;

import gradus.core.Settings;
import gradus.core.Variant;
import gradus.core.VectorModule;
import gradus.simd.gemm.Jit;
import java.util.Optional;

/** What every rung on the Vector API says about this JVM, whatever its workload. */
public interface UsesVectorApi extends Variant {

    @Override
    default Optional<String> obstacle(Settings settings) {
        return VectorModule.obstacle();
    }

    @Override
    default Optional<String> warning() {
        return Jit.warning();
    }
}
