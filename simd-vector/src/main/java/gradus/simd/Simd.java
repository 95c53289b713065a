package gradus.simd;

import static gradus.simd.gemm.Lanes.LANES;
import static gradus.simd.gemm.Lanes.SPECIES;

import gradus.core.Rung;
import gradus.core.Settings;
import gradus.core.Tier;
import gradus.core.matmul.HostJob;
import gradus.core.matmul.LongSums;
import gradus.core.matmul.MatmulJob;
import gradus.core.matmul.Minima;
import gradus.core.matmul.Shape;
import gradus.core.matmul.TwoSmallest;
import gradus.simd.gemm.Costs;
import gradus.simd.gemm.Jit;
import gradus.simd.gemm.VectorSearch;
import gradus.simd.gemm.WarmUp;
import java.util.Arrays;
import java.util.Optional;
import java.util.OptionalDouble;
import jdk.incubator.vector.FloatVector;

/**
 * Keeps a tile of C, five rows by two vectors, in registers while it walks along k.
 *
 * <p>Removes: the load and store of C around every addition. Each step makes 7 loads for 10 fused multiply-adds, and
 * the 10 are independent, which hides their latency.
 *
 * <p>Next bottleneck: successive rows of B lie n floats apart, on different pages and often in the same cache set.
 * Compare n = 2000 with n = 2048.
 *
 * <p>{@code ./gradus bench matmul --variants blocked,simd --sizes 2000,2048}
 */
public final class Simd implements VectorVariant {

    @Override
    public Rung rung() {
        return new Rung("simd", Tier.VECTOR, 10, "keep a tile of C in vector registers");
    }

    @Override
    public MatmulJob prepare(Shape shape, Settings settings) {
        return new Job(shape);
    }

    /** A class of its own, so that listing the variants does not load the Vector API. */
    private static final class Job extends HostJob {
        private static final int MR = 5;
        private static final int NR = 2 * LANES;
        private static final int KC = 128;
        private static final int NC = 512;

        private final int m, n, k;

        Job(Shape shape) {
            super(shape);
            m = shape.m();
            n = shape.n();
            k = shape.k();
        }

        @Override
        protected Minima compute(float[] a, float[] b, float[] c) {
            TwoSmallest search = new TwoSmallest();
            Arrays.fill(c, 0f);
            for (int col = 0, cols; col < n; col += cols) {
                cols = Math.min(NC, n - col);
                for (int p = 0, depth; p < k; p += depth) {
                    depth = Math.min(KC, k - p);
                    for (int row = 0, rows; row < m; row += rows) {
                        rows = Math.min(MR, m - row);
                        addStrip(a, row * k + p, b, p * n + col, c, row * n + col, rows, cols, depth);
                        for (int i = row; p + depth == k && i < row + rows; i++) {
                            VectorSearch.offer(c, i * n + col, cols, i * n + col, search);
                        }
                    }
                }
            }
            return search.minima(n);
        }

        /** Whole tiles as far as they go, then the last columns row by row. */
        private void addStrip(
                float[] a, int aAt, float[] b, int bAt, float[] c, int cAt, int rows, int cols, int depth) {
            int j = 0;
            for (; j + NR <= cols; j += NR) {
                addTile(a, aAt, b, bAt + j, c, cAt + j, rows, depth);
            }
            for (int i = 0; i < rows && j < cols; i++) {
                addRow(a, aAt + i * k, b, bAt + j, c, cAt + i * n + j, cols - j, depth);
            }
        }

        private void addTile(float[] a, int aAt, float[] b, int bAt, float[] c, int cAt, int rows, int depth) {
            // A tile with too few rows repeats its last one, and stores the same sums twice.
            int last = rows - 1;
            int row1 = Math.min(1, last), row2 = Math.min(2, last), row3 = Math.min(3, last), row4 = Math.min(4, last);
            FloatVector c00 = FloatVector.fromArray(SPECIES, c, cAt);
            FloatVector c01 = FloatVector.fromArray(SPECIES, c, cAt + LANES);
            FloatVector c10 = FloatVector.fromArray(SPECIES, c, cAt + row1 * n);
            FloatVector c11 = FloatVector.fromArray(SPECIES, c, cAt + row1 * n + LANES);
            FloatVector c20 = FloatVector.fromArray(SPECIES, c, cAt + row2 * n);
            FloatVector c21 = FloatVector.fromArray(SPECIES, c, cAt + row2 * n + LANES);
            FloatVector c30 = FloatVector.fromArray(SPECIES, c, cAt + row3 * n);
            FloatVector c31 = FloatVector.fromArray(SPECIES, c, cAt + row3 * n + LANES);
            FloatVector c40 = FloatVector.fromArray(SPECIES, c, cAt + row4 * n);
            FloatVector c41 = FloatVector.fromArray(SPECIES, c, cAt + row4 * n + LANES);
            // A step goes one column along A, and one row down B.
            for (int end = aAt + depth; aAt < end; aAt++, bAt += n) {
                FloatVector b0 = FloatVector.fromArray(SPECIES, b, bAt);
                FloatVector b1 = FloatVector.fromArray(SPECIES, b, bAt + LANES);
                FloatVector a0 = FloatVector.broadcast(SPECIES, a[aAt]);
                FloatVector a1 = FloatVector.broadcast(SPECIES, a[aAt + row1 * k]);
                FloatVector a2 = FloatVector.broadcast(SPECIES, a[aAt + row2 * k]);
                FloatVector a3 = FloatVector.broadcast(SPECIES, a[aAt + row3 * k]);
                FloatVector a4 = FloatVector.broadcast(SPECIES, a[aAt + row4 * k]);
                // HAS_FMA is a constant, so C2 compiles only one side of each choice.
                c00 = Jit.HAS_FMA ? a0.fma(b0, c00) : a0.mul(b0).add(c00);
                c01 = Jit.HAS_FMA ? a0.fma(b1, c01) : a0.mul(b1).add(c01);
                c10 = Jit.HAS_FMA ? a1.fma(b0, c10) : a1.mul(b0).add(c10);
                c11 = Jit.HAS_FMA ? a1.fma(b1, c11) : a1.mul(b1).add(c11);
                c20 = Jit.HAS_FMA ? a2.fma(b0, c20) : a2.mul(b0).add(c20);
                c21 = Jit.HAS_FMA ? a2.fma(b1, c21) : a2.mul(b1).add(c21);
                c30 = Jit.HAS_FMA ? a3.fma(b0, c30) : a3.mul(b0).add(c30);
                c31 = Jit.HAS_FMA ? a3.fma(b1, c31) : a3.mul(b1).add(c31);
                c40 = Jit.HAS_FMA ? a4.fma(b0, c40) : a4.mul(b0).add(c40);
                c41 = Jit.HAS_FMA ? a4.fma(b1, c41) : a4.mul(b1).add(c41);
            }
            c00.intoArray(c, cAt);
            c01.intoArray(c, cAt + LANES);
            c10.intoArray(c, cAt + row1 * n);
            c11.intoArray(c, cAt + row1 * n + LANES);
            c20.intoArray(c, cAt + row2 * n);
            c21.intoArray(c, cAt + row2 * n + LANES);
            c30.intoArray(c, cAt + row3 * n);
            c31.intoArray(c, cAt + row3 * n + LANES);
            c40.intoArray(c, cAt + row4 * n);
            c41.intoArray(c, cAt + row4 * n + LANES);
        }

        private void addRow(float[] a, int aAt, float[] b, int bAt, float[] c, int cAt, int cols, int depth) {
            int j = 0;
            for (; j + LANES <= cols; j += LANES) {
                FloatVector sum = FloatVector.fromArray(SPECIES, c, cAt + j);
                for (int p = 0; p < depth; p++) {
                    sum = sum.add(
                            FloatVector.fromArray(SPECIES, b, bAt + p * n + j).mul(a[aAt + p]));
                }
                sum.intoArray(c, cAt + j);
            }
            for (; j < cols; j++) {
                float sum = c[cAt + j];
                for (int p = 0; p < depth; p++) {
                    sum += a[aAt + p] * b[bAt + p * n + j];
                }
                c[cAt + j] = sum;
            }
        }

        @Override
        public Optional<String> detail() {
            return Optional.of(LANES + " lanes, " + MR + "x" + NR + " tile");
        }
    }

    @Override
    public void warmUp(Settings settings) {
        Shape shape = new Shape(2 * Job.MR + 1, 3 * LANES + 1, 4);
        WarmUp.untilCompiled(shape, new Job(shape));
    }

    /** With nothing to pack, it wins on the smallest products. Its single running sums rule out a large k. */
    @Override
    public OptionalDouble estimateSeconds(Shape shape, Settings settings) {
        if (shape.k() > LongSums.MAX_TERMS) {
            return OptionalDouble.empty();
        }
        int m = shape.m(), n = shape.n();
        int tiles = Math.ceilDiv(m, Job.MR) * (n / Job.NR);
        double edgeCells = (double) m * (n % Job.NR);
        double scalarCells = (double) m * (n % LANES);
        double steps = 10.0 * tiles + 3.4 * ((edgeCells - scalarCells) / LANES + scalarCells);
        double stepSeconds = 1.45 * Costs.VECTOR_FMA_SECONDS; // It waits for its unpacked loads.
        return Costs.unlessEmulated(30e-9 + m * 15e-9 + steps * (shape.k() + 6.0) * stepSeconds + Costs.traffic(shape));
    }
}
