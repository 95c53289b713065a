// Loses: Scan: Work and span
package assignment;

import java.util.concurrent.ForkJoinPool;
import java.util.concurrent.ForkJoinTask;

/** Hillis and Steele's scan. Its span is short, but its work is n log n. */
public final class Scan {
    private Scan() {}

    public static void prefixSums(int[] values, long[] sums, int threads) {
        int n = values.length;
        try (ForkJoinPool pool = new ForkJoinPool(threads)) {
            long[] old = java.util.Arrays.stream(values).asLongStream().toArray();
            for (int distance = 1; distance < n; distance *= 2) {
                int back = distance;
                pool.invoke(ForkJoinTask.adapt(() -> add(old, sums, back, 0, n)));
                System.arraycopy(sums, 0, old, 0, n);
            }
            System.arraycopy(old, 0, sums, 0, n);
        }
    }

    private static void add(long[] old, long[] sums, int back, int from, int to) {
        if (to - from <= 8192) {
            for (int i = from; i < to; i++) {
                sums[i] = old[i] + (i >= back ? old[i - back] : 0);
            }
            return;
        }
        int middle = (from + to) >>> 1;
        ForkJoinTask<?> forked = ForkJoinTask.adapt(() -> add(old, sums, back, from, middle)).fork();
        add(old, sums, back, middle, to);
        forked.join();
    }
}
