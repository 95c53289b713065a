package gradus.simd;

import static gradus.simd.gemm.Lanes.LANES;
import static gradus.simd.gemm.MicroKernel.MR;
import static gradus.simd.gemm.MicroKernel.NR;

import gradus.core.Settings;
import gradus.core.VectorModule;
import gradus.core.matmul.MatmulVariant;
import gradus.core.matmul.Shape;
import gradus.simd.gemm.GemmJob;
import gradus.simd.gemm.Jit;
import gradus.simd.gemm.WarmUp;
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
        // Two shallow panels, one odd and one even, and a ragged edge take every branch, so that real input does not
        // undo the compilation.
        Shape shape = new Shape(2 * MR + 1, 2 * NR + LANES + 1, 13);
        WarmUp.untilCompiled(shape, new GemmJob(shape, SimdPacked.gemm(shape.m(), shape.n(), 7)));
    }
}
