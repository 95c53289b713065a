package gradus.simd;

import gradus.core.Settings;
import gradus.core.matmul.MatmulVariant;
import gradus.simd.gemm.StripWorker;

/** A matmul rung on the Vector API. */
public interface VectorVariant extends MatmulVariant, UsesVectorApi {

    /** Warms what the packed rungs share: packing, the micro-kernel, the update and the search. */
    @Override
    default void warmUp(Settings settings) {
        StripWorker.warmUp(true);
    }
}
