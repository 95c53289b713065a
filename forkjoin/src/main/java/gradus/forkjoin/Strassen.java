package gradus.forkjoin;

import gradus.core.Rung;
import gradus.core.Settings;
import gradus.core.Tier;
import gradus.core.matmul.Accuracy;
import gradus.core.matmul.AtomicTwoSmallest;
import gradus.core.matmul.HostJob;
import gradus.core.matmul.MatmulJob;
import gradus.core.matmul.Minima;
import gradus.core.matmul.Shape;
import gradus.simd.gemm.Block;
import gradus.simd.gemm.BlockProduct;
import gradus.simd.gemm.Jit;
import gradus.simd.gemm.MicroKernel;
import gradus.simd.gemm.VectorVariant;
import gradus.simd.gemm.WarmUp;
import java.util.Optional;

/**
 * Multiplies 2×2 blocks with seven products in place of eight, on one level or two. {@link StrassenProducts} has the
 * formulas.
 *
 * <p>Removes: an eighth of the arithmetic per level. The extra additions ride on work that is done anyway: operands are
 * summed as they are packed, and each tile goes to all of its blocks of C as it leaves the micro-kernel.
 *
 * <p>The price: a cell's error now depends on the largest cells of A and B, not only on its own row and column. So
 * {@code auto} never picks this rung, and {@link StrassenGuard} turns away input on which that would go too far.
 *
 * <p>Next bottleneck: memory, since each level reads and writes 12 blocks where the classical product has 8.
 *
 * <p>{@code ./gradus bench matmul --variants forkjoin,strassen,openblas --sizes 4096}
 */
public final class Strassen implements VectorVariant {
    /**
     * The side from which a second level pays on one thread. More threads share the same memory and need larger blocks:
     * at n = 4096, 16 Sapphire Rapids cores were a third slower with two levels than with one.
     */
    private static final int TWO_LEVELS_FROM = 2800;

    /** Enough calls of each loop for C2 to take it up. */
    private static final int WARM_UP_ROUNDS = 10;

    @Override
    public Rung rung() {
        return new Rung("strassen", Tier.MULTICORE, 30, "7 half-size products, not 8: pays on large sizes");
    }

    @Override
    public Accuracy accuracy() {
        return StrassenGuard.ACCURACY;
    }

    @Override
    public MatmulJob prepare(Shape shape, Settings settings) {
        int shortestSide = Math.min(shape.m(), Math.min(shape.n(), shape.k()));
        return prepare(shape, settings, shortestSide >= TWO_LEVELS_FROM * Math.sqrt(settings.threads()) ? 2 : 1);
    }

    @Override
    public void warmUp(Settings settings) {
        WarmUp.packedKernels();
        // The guard and the sums have vector loops of their own. The sides are odd, so that the padding is met too.
        Shape shape = new Shape(33, 263, 263);
        float[] a = new float[shape.m() * shape.k()], b = new float[shape.k() * shape.n()];
        try (MatmulJob job = prepare(shape, settings.withThreads(1), 2)) {
            job.load(a, b, new float[shape.m() * shape.n()]);
            for (int round = 0; round < WARM_UP_ROUNDS && !Jit.EMULATES_VECTORS; round++) {
                job.run();
            }
        }
    }

    static MatmulJob prepare(Shape shape, Settings settings, int levels) {
        return new Job(shape, settings.threads(), levels);
    }

    private static final class Job extends HostJob {
        private final int levels;
        private final StrassenProducts products;
        private final TaskGemm gemm;
        private Optional<String> fallback = Optional.empty();

        Job(Shape shape, int threads, int levels) {
            super(shape);
            this.levels = levels;
            products = new StrassenProducts(levels);
            gemm = new TaskGemm(
                    products.blockSize(shape.m()),
                    products.blockSize(shape.n()),
                    products.blockSize(shape.k()),
                    threads);
        }

        @Override
        protected Minima compute(float[] a, float[] b, float[] c) {
            int m = shape().m(), n = shape().n(), k = shape().k();
            AtomicTwoSmallest search = new AtomicTwoSmallest();
            gemm.run(() -> {
                fallback = StrassenGuard.objection(Block.of(a, m, k), Block.of(b, k, n), levels);
                if (fallback.isPresent()) {
                    gemm.multiply(BlockProduct.of(shape(), a, b, c), search);
                } else {
                    products.of(Block.of(a, m, k), Block.of(b, k, n), Block.of(c, m, n))
                            .forEach(product -> gemm.multiply(product, search));
                }
            });
            return search.minima(n);
        }

        @Override
        public Optional<String> detail() {
            return Optional.of((levels == 1 ? "1 level, " : levels + " levels, ") + MicroKernel.describe());
        }

        @Override
        public Optional<String> fallback() {
            return fallback;
        }

        @Override
        protected void doClose() {
            gemm.close();
        }
    }
}
