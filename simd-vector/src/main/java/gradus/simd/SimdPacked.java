package gradus.simd;

import gradus.core.Rung;
import gradus.core.Settings;
import gradus.core.Tier;
import gradus.core.matmul.HostJob;
import gradus.core.matmul.MatmulJob;
import gradus.core.matmul.Minima;
import gradus.core.matmul.Shape;
import gradus.core.matmul.TwoSmallest;
import gradus.simd.gemm.BlockProduct;
import gradus.simd.gemm.Costs;
import gradus.simd.gemm.MicroKernel;
import gradus.simd.gemm.PackedGemm;
import gradus.simd.gemm.VectorVariant;
import java.util.Optional;
import java.util.OptionalDouble;

/**
 * Copies each piece of A and B into the order in which the kernel reads it, as BLAS libraries do.
 *
 * <p>Removes: the stride. The kernel reads contiguous streams that the prefetcher follows, so a tile that fills every
 * register keeps the FMA units busy. The rungs above share the five loops, so these live in {@code internal}:
 *
 * <pre>
 * for each mc rows of A                          Workspace
 *   for each kc of the depth: pack A             Workspace, Panel
 *     for each nc columns of B: pack B           PackedGemm, PackedB
 *       for each NR columns of a task            TileWorker
 *         for each MR rows of it: one tile       TileWorker, Kernel6x2 or Kernel6x4
 * </pre>
 *
 * <p>Next bottleneck: one core's FMA units, which are now nearly always busy.
 *
 * <p>{@code ./gradus bench matmul --variants simd,simd-packed,openblas --sizes 2048 --threads 1}
 */
public final class SimdPacked implements VectorVariant {

    @Override
    public Rung rung() {
        return new Rung("simd-packed", Tier.VECTOR, 20, "pack operands in the order the kernel reads them");
    }

    @Override
    public OptionalDouble estimateSeconds(Shape shape, Settings settings) {
        return Costs.unlessEmulated(Costs.packed(shape));
    }

    @Override
    public MatmulJob prepare(Shape shape, Settings settings) {
        return new Job(shape);
    }

    private static final class Job extends HostJob {
        private final PackedGemm gemm;

        Job(Shape shape) {
            super(shape);
            gemm = new PackedGemm(shape.m(), shape.n(), shape.k());
        }

        @Override
        protected Minima compute(float[] a, float[] b, float[] c) {
            TwoSmallest search = new TwoSmallest();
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
