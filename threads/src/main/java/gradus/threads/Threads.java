package gradus.threads;

import gradus.core.Rung;
import gradus.core.Settings;
import gradus.core.Tier;
import gradus.core.matmul.AtomicTwoSmallest;
import gradus.core.matmul.HostJob;
import gradus.core.matmul.MatmulJob;
import gradus.core.matmul.Minima;
import gradus.core.matmul.Shape;
import gradus.simd.gemm.BlockProduct;
import gradus.simd.gemm.Blocking;
import gradus.simd.gemm.Costs;
import gradus.simd.gemm.MicroKernel;
import gradus.simd.gemm.VectorVariant;
import gradus.threads.team.Team;
import gradus.threads.team.ThreadedGemm;
import java.util.Optional;
import java.util.OptionalDouble;

/**
 * Shares the packed product among platform threads, in the manner of Pthreads. {@link ThreadedGemm} has the loop.
 *
 * <p>Removes: the single core. The team packs a panel of A together, meets at a barrier, and claims pieces of C from
 * atomic counters. Each thread searches the cells that it has just finished, and merges its two smallest without a lock.
 *
 * <p>A product with few rows or columns has too little work between barriers, and goes to {@link ThinJob}.
 *
 * <p>Next bottleneck: the programmer. Barriers, counters and failures are all handled by hand.
 *
 * <p>{@code ./gradus bench matmul --variants simd-packed,threads,openblas --sizes 2048}
 */
public final class Threads implements VectorVariant {

    @Override
    public Rung rung() {
        return new Rung("threads", Tier.MULTICORE, 10, "share the work with threads, barriers and atomics");
    }

    @Override
    public OptionalDouble estimateSeconds(Shape shape, Settings settings) {
        return Costs.unlessEmulated(
                ThinJob.suits(shape)
                        ? ThinJob.seconds(shape, settings.threads())
                        : Job.seconds(shape, settings.threads()));
    }

    @Override
    public MatmulJob prepare(Shape shape, Settings settings) {
        return ThinJob.suits(shape) ? new ThinJob(shape, settings.threads()) : new Job(shape, settings.threads());
    }

    private static final class Job extends HostJob {
        private final ThreadedGemm gemm;

        Job(Shape shape, int threads) {
            super(shape);
            gemm = new ThreadedGemm(shape.m(), shape.n(), shape.k(), threads);
        }

        static double seconds(Shape shape, int threads) {
            int workers = Blocking.usefulWorkers(shape.m(), shape.n(), threads);
            double phases =
                    2.0 * Blocking.of(shape.m(), shape.n(), shape.k(), workers).panels(shape.m(), shape.k());
            return Costs.crowded(Costs.packed(shape) / workers, workers) + phases * Team.phaseSeconds(workers);
        }

        @Override
        protected Minima compute(float[] a, float[] b, float[] c) {
            AtomicTwoSmallest search = new AtomicTwoSmallest();
            gemm.multiply(BlockProduct.of(shape(), a, b, c), search);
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
