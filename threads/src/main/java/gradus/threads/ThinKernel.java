package gradus.threads;

import static gradus.simd.gemm.Lanes.LANES;
import static gradus.simd.gemm.MicroKernel.NR;

import gradus.core.matmul.Shape;
import gradus.core.matmul.TwoSmallest;
import gradus.simd.SimdPacked;
import gradus.simd.gemm.Block;
import gradus.simd.gemm.Costs;
import gradus.simd.gemm.FloatRuns;
import gradus.simd.gemm.Gemm;
import gradus.simd.gemm.MicroKernel;
import gradus.simd.gemm.Output;
import gradus.simd.gemm.VectorSearch;

/**
 * One thread's way through a product with few rows or columns. With very few, each cell of the large operand is used
 * so seldom that packing it would cost more than the arithmetic, and a tile would be mostly padding.
 */
abstract sealed class ThinKernel implements AutoCloseable {

    /** The kernel that suits pieces of this shape. */
    public static ThinKernel of(Shape piece) {
        return ByDots.suits(piece) ? new ByDots(piece) : ByRows.suits(piece) ? new ByRows() : new Packed(piece);
    }

    /** Roughly how long that kernel takes. */
    public static double seconds(Shape piece) {
        double vectorSteps = piece.flops() / 2 / LANES;
        if (ByDots.suits(piece)) {
            double transposing = (double) piece.k() * piece.n() * 1e-9;
            return transposing + (double) piece.m() * piece.n() * 15e-9 + vectorSteps * 0.6e-9 + Costs.traffic(piece);
        }
        return ByRows.suits(piece)
                ? (double) piece.m() * piece.k() * 8e-9 + vectorSteps * 0.6e-9 + Costs.traffic(piece)
                : Costs.packed(piece);
    }

    /** C = A·B. Every cell is offered to {@code search} under its index in C's array. */
    public abstract void multiply(Block a, Block b, Block c, TwoSmallest search);

    /** The method and the lanes, for a job's detail. */
    public abstract String describe();

    @Override
    public void close() {}

    /** Few columns: the lanes run along k, and A streams past a transposed B. */
    private static final class ByDots extends ThinKernel {
        private static final int MAX_DEPTH = 4096;

        private final float[] columns;
        private final float[] lanes = new float[LANES];

        ByDots(Shape piece) {
            columns = new float[piece.n() * Math.min(piece.k(), MAX_DEPTH)];
        }

        static boolean suits(Shape piece) {
            return piece.n() <= NR / 3 && piece.k() >= 32L * piece.n();
        }

        @Override
        public void multiply(Block a, Block b, Block c, TwoSmallest search) {
            for (int top = 0, depth; top < a.cols(); top += depth) {
                depth = Math.min(MAX_DEPTH, a.cols() - top);
                for (int j = 0; j < c.cols(); j++) {
                    for (int p = 0; p < depth; p++) {
                        columns[j * depth + p] = b.data()[b.index(top + p, j)];
                    }
                }
                for (int i = 0; i < c.rows(); i++) {
                    for (int j = 0; j < c.cols(); j++) {
                        float dot = FloatRuns.dot(a.data(), a.index(i, top), columns, j * depth, depth, lanes);
                        int cell = c.index(i, j);
                        c.data()[cell] = top == 0 ? dot : c.data()[cell] + dot;
                        if (top + depth == a.cols()) {
                            search.offer(c.data()[cell], cell);
                        }
                    }
                }
            }
        }

        @Override
        public String describe() {
            return LANES + " lanes, dot products";
        }
    }

    /** Few rows: they stay in the cache, and B streams past them. */
    private static final class ByRows extends ThinKernel {

        static boolean suits(Shape piece) {
            return piece.m() <= 3 && piece.n() >= 32 * piece.m();
        }

        @Override
        public void multiply(Block a, Block b, Block c, TwoSmallest search) {
            for (int p = 0; p < a.cols(); p++) {
                for (int i = 0; i < c.rows(); i++) {
                    float aip = a.data()[a.index(i, p)];
                    if (p == 0) {
                        FloatRuns.scale(aip, b.data(), b.index(p, 0), c.data(), c.index(i, 0), c.cols());
                    } else {
                        FloatRuns.addScaled(aip, b.data(), b.index(p, 0), c.data(), c.index(i, 0), c.cols());
                    }
                }
            }
            for (int i = 0; i < c.rows(); i++) {
                VectorSearch.offer(c.data(), c.index(i, 0), c.cols(), c.index(i, 0), search);
            }
        }

        @Override
        public String describe() {
            return LANES + " lanes, scaled rows";
        }
    }

    private static final class Packed extends ThinKernel {
        private final Gemm gemm;

        Packed(Shape piece) {
            gemm = SimdPacked.gemm(piece.m(), piece.n(), piece.k());
        }

        @Override
        public void multiply(Block a, Block b, Block c, TwoSmallest search) {
            TwoSmallest found = gemm.multiply(a, b, new Output(c, a.cols()));
            search.offerKey(found.firstKey());
            search.offerKey(found.secondKey());
        }

        @Override
        public String describe() {
            return MicroKernel.describe();
        }

        @Override
        public void close() {
            gemm.close();
        }
    }
}
