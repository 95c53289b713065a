package gradus.forkjoin;

import gradus.core.matmul.Accuracy;
import gradus.forkjoin.ForkJoin.Split;
import gradus.simd.gemm.Block;
import gradus.simd.gemm.FloatRuns;
import gradus.simd.gemm.Range;
import java.util.Optional;
import java.util.concurrent.ForkJoinTask;
import java.util.concurrent.atomic.DoubleAccumulator;
import java.util.concurrent.atomic.LongAccumulator;

/**
 * Decides, in one pass over A and one over B, whether Strassen keeps its promise on this input.
 *
 * <p>Strassen multiplies blocks that never meet in A·B, and relies on those terms to cancel. Their rounding errors do
 * not cancel, and an infinity or NaN among them spreads to cells that have nothing to do with it.
 */
final class StrassenGuard {
    /** One level puts at most 12 products of two blocks into a cell of C. */
    private static final int TERMS_PER_LEVEL = 12;

    static final Accuracy ACCURACY = Accuracy.ofRecursion(TERMS_PER_LEVEL, 2);

    private static final int SCANNED_ROWS = 32, MIN_SCANNED_COLS = 128, MAX_SCANNED_COLS = 4096;

    private final Block a;
    private final Block b;
    private final int blockDepth;
    private final DoubleAccumulator largestA = maximum(), largestB = maximum();
    private final DoubleAccumulator largestRowSum = maximum(), largestColumnSum = maximum(), largestCell = maximum();

    /** A row's sum of magnitudes in the upper half, and its number in the lower. */
    private final LongAccumulator heaviestRow = new LongAccumulator(Math::max, 0);

    private StrassenGuard(Block a, Block b, int levels) {
        this.a = a;
        this.b = b;
        blockDepth = Math.ceilDiv(a.cols(), 1 << levels);
        Range k = Range.upTo(a.cols());
        Split.forEach(Range.upTo(a.rows()), SCANNED_ROWS, k, k.size(), (rows, _) -> scanRows(rows));
        int workers = ForkJoinTask.getPool().getParallelism();
        int width = Math.clamp(Math.ceilDiv(b.cols(), workers), MIN_SCANNED_COLS, MAX_SCANNED_COLS);
        Split.forEach(k, k.size(), Range.upTo(b.cols()), width, (_, cols) -> scanColumns(cols));
    }

    /** Why the classical kernel must take this product; empty if Strassen may. Call it from a fork/join task. */
    static Optional<String> objection(Block a, Block b, int levels) {
        return new StrassenGuard(a, b, levels).judge(levels).map(cause -> cause + ", so the classical kernel ran");
    }

    private Optional<String> judge(int levels) {
        double largest = Math.max(largestA.get(), largestB.get());
        if (!Double.isFinite(largest)) {
            return Optional.of("the input holds NaN or an infinity");
        }
        // No cell of any |block of A|·|block of B| exceeds either of these.
        double term = Math.min(largestRowSum.get() * largestB.get(), largestA.get() * largestColumnSum.get());
        double allTerms = Math.pow(TERMS_PER_LEVEL, levels) * term;
        if (!(Math.max(Math.scalb(largest, levels), allTerms) < Float.MAX_VALUE / 2)) {
            return Optional.of("Strassen's sums could overflow on this input");
        }
        // A term is rounded in its operand sums, along its block's depth, and each time that C is added to.
        double roundings = (2 << levels) + blockDepth + Math.pow(4, levels) * (1 + blockDepth / 256.0);
        if (allTerms * roundings > ACCURACY.factor() * (a.cols() + 16.0) * largestCell.get()) {
            return Optional.of("the input is too unevenly scaled for Strassen's error bound");
        }
        return Optional.empty();
    }

    private void scanRows(Range rows) {
        for (int i = rows.start(); i < rows.end(); i++) {
            float weight = 0;
            for (int p = 0, depth; p < a.cols(); p += depth) {
                depth = Math.min(blockDepth, a.cols() - p);
                float sum = FloatRuns.sumOfMagnitudes(a.data(), a.index(i, p), depth);
                largestRowSum.accumulate(sum);
                largestA.accumulate(FloatRuns.largestMagnitude(a.data(), a.index(i, p), depth));
                weight += sum;
            }
            heaviestRow.accumulate((long) Float.floatToIntBits(weight) << 32 | i);
        }
    }

    /** Also works out the heaviest row of |A||B|, whose largest cell is a safe stand-in for the largest of all. */
    private void scanColumns(Range columns) {
        int cols = columns.size();
        int heavy = (int) heaviestRow.get();
        float[] sums = new float[cols], cells = new float[cols];
        float largest = 0;
        for (int p = 0; p < b.rows(); p++) {
            int start = b.index(p, columns.start());
            largest = Math.max(largest, FloatRuns.largestMagnitude(b.data(), start, cols));
            FloatRuns.addMagnitudes(1, b.data(), start, sums, cols);
            FloatRuns.addMagnitudes(Math.abs(a.data()[a.index(heavy, p)]), b.data(), start, cells, cols);
        }
        largestB.accumulate(largest);
        largestColumnSum.accumulate(FloatRuns.largestMagnitude(sums, 0, cols));
        largestCell.accumulate(FloatRuns.largestMagnitude(cells, 0, cols));
    }

    private static DoubleAccumulator maximum() {
        return new DoubleAccumulator(Math::max, 0);
    }
}
