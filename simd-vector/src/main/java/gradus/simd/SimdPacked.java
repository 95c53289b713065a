package gradus.simd;

import static gradus.simd.gemm.Blocking.STRIP_ROWS;
import static gradus.simd.gemm.MicroKernel.NR;

import gradus.core.Rung;
import gradus.core.Settings;
import gradus.core.Tier;
import gradus.core.matmul.MatmulJob;
import gradus.core.matmul.Shape;
import gradus.core.matmul.TwoSmallest;
import gradus.simd.gemm.Blocking;
import gradus.simd.gemm.Costs;
import gradus.simd.gemm.Gemm;
import gradus.simd.gemm.GemmJob;
import gradus.simd.gemm.MicroKernel;
import gradus.simd.gemm.PackedA;
import gradus.simd.gemm.PackedB;
import gradus.simd.gemm.Range;
import gradus.simd.gemm.Sink;
import gradus.simd.gemm.Source;
import java.util.OptionalDouble;

/**
 * Copies each piece of A and B into the order in which the kernel reads it, as BLAS libraries do.
 *
 * <p>Removes: the stride. The kernel reads contiguous streams that the prefetcher follows, so a tile that fills every
 * register keeps the FMA units busy. Five loops cut the product down to that tile, each for one level of the memory:
 *
 * <pre>
 * a panel of A     mc × kc    is packed once, and waits in L3 for every block
 * a block of B     kc × nc    is packed once for the panel, and stays in L2
 * a strip of A   4·MR × kc    meets the whole block, and then updates its rows of C
 * a sliver of B    kc × NR    streams past the strip
 * a tile of C      MR × NR    stays in the registers of the {@link MicroKernel}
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
    public MatmulJob prepare(Shape shape, Settings settings) {
        return new GemmJob(shape, gemm(shape.m(), shape.n(), shape.k()));
    }

    /** This rung's loops, tuned for m×n×k products and correct for any. */
    public static Gemm gemm(int m, int n, int k) {
        return new Loops(Blocking.of(m, n, k, 1, true));
    }

    private static final class Loops implements Gemm {
        private final Blocking blocking;
        private final PackedA packedA;
        private final PackedB packedB;
        private final float[] sums;

        Loops(Blocking blocking) {
            this.blocking = blocking;
            packedA = new PackedA(blocking);
            packedB = new PackedB(blocking);
            sums = blocking.newSums();
        }

        @Override
        public TwoSmallest multiply(Source a, Source b, Sink c) {
            Range m = Range.upTo(a.rows()), n = Range.upTo(b.cols()), k = Range.upTo(a.cols());
            TwoSmallest search = new TwoSmallest();
            for (Range rows : m.cut(blocking.mc())) {
                for (Range depth : k.cut(blocking.kc())) {
                    packedA.pack(a, rows, depth);
                    for (Range cols : n.cut(blocking.nc())) {
                        packedB.pack(b, depth, cols);
                        for (Range strip : rows.cut(STRIP_ROWS)) {
                            for (int j = 0; j < cols.size(); j += NR) {
                                MicroKernel.multiply(packedA, packedB, strip, depth, j, sums);
                            }
                            // Not after each tile: in long runs, the cache misses on C overlap.
                            c.update(sums, strip, cols, depth, search);
                        }
                    }
                }
            }
            return search;
        }

        @Override
        public void close() {
            packedA.close();
            packedB.close();
        }
    }

    @Override
    public OptionalDouble estimateSeconds(Shape shape, Settings settings) {
        return Costs.unlessEmulated(Costs.packed(shape));
    }

    @Override
    public double startSeconds(Shape shape, Settings settings) {
        return Costs.buffers(shape);
    }
}
