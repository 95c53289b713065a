package gradus.forkjoin;

import gradus.core.Rung;
import gradus.core.Settings;
import gradus.core.Tier;
import gradus.core.matmul.AtomicTwoSmallest;
import gradus.core.matmul.HostJob;
import gradus.core.matmul.MatmulJob;
import gradus.core.matmul.Minima;
import gradus.core.matmul.Shape;
import gradus.simd.gemm.BlockProduct;
import gradus.simd.gemm.MicroKernel;
import gradus.simd.gemm.VectorVariant;
import java.util.Optional;

/**
 * Describes the packed product as tasks and lets idle workers steal them, in the manner of OpenMP or ISPC tasks. {@link
 * TaskGemm} has the loop, and {@link ParallelFor} the recursion.
 *
 * <p>Removes: the hand-made scheduler. The end of a loop takes the place of the barrier, and stealing that of the counters. It
 * does the same arithmetic as {@code threads}, at about the same speed.
 *
 * <p>Next bottleneck: the 2mnk operations themselves.
 *
 * <p>{@code ./gradus bench matmul --variants threads,forkjoin --sizes 2048}
 */
public final class ForkJoin implements VectorVariant {

    @Override
    public Rung rung() {
        return new Rung("forkjoin", Tier.MULTICORE, 20, "split into tasks and let idle workers steal");
    }

    @Override
    public MatmulJob prepare(Shape shape, Settings settings) {
        return new Job(shape, settings.threads());
    }

    private static final class Job extends HostJob {
        private final TaskGemm gemm;

        Job(Shape shape, int threads) {
            super(shape);
            gemm = new TaskGemm(shape.m(), shape.n(), shape.k(), threads);
        }

        @Override
        protected Minima compute(float[] a, float[] b, float[] c) {
            AtomicTwoSmallest search = new AtomicTwoSmallest();
            gemm.run(() -> gemm.multiply(BlockProduct.of(shape(), a, b, c), search));
            return search.minima(shape().n());
        }

        @Override
        public Optional<String> detail() {
            return Optional.of(MicroKernel.describe());
        }

        @Override
        protected void doClose() {
            gemm.close();
        }
    }
}
