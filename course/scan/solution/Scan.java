package assignment;

import java.util.concurrent.ForkJoinPool;
import java.util.concurrent.ForkJoinTask;

/** A prefix sum in two passes over a tree of ranges. The work is 2n, and the span is two leaves and 2 log n forks. */
public final class Scan {
    /** Far more work than a fork costs, and still hundreds of leaves for a million values. */
    private static final int LEAF = 2048;

    /** The total of the values from {@code from} up to {@code to}. A leaf has no halves. */
    private record Range(int from, int to, long total, Range left, Range right) {}

    private Scan() {}

    public static void prefixSums(int[] values, long[] sums, int threads) {
        try (ForkJoinPool pool = new ForkJoinPool(threads)) {
            pool.invoke(ForkJoinTask.adapt(() -> down(up(values, 0, values.length), 0, values, sums)));
        }
    }

    /** Builds the tree. A range's total is that of its halves. */
    private static Range up(int[] values, int from, int to) {
        if (to - from <= LEAF) {
            long total = 0;
            for (int i = from; i < to; i++) {
                total += values[i];
            }
            return new Range(from, to, total, null, null);
        }
        int middle = (from + to) >>> 1;
        ForkJoinTask<Range> forked = ForkJoinTask.adapt(() -> up(values, from, middle)).fork();
        Range right = up(values, middle, to);
        Range left = forked.join();
        return new Range(from, to, left.total + right.total, left, right);
    }

    /** Writes a range's sums, given the total of all that comes before it. */
    private static void down(Range range, long before, int[] values, long[] sums) {
        if (range.left == null) {
            long sum = before;
            for (int i = range.from; i < range.to; i++) {
                sum += values[i];
                sums[i] = sum;
            }
            return;
        }
        ForkJoinTask<?> forked = ForkJoinTask.adapt(() -> down(range.left, before, values, sums)).fork();
        down(range.right, before + range.left.total, values, sums);
        forked.join();
    }
}
