// Loses: Scan: Work and span
package assignment;

import java.util.concurrent.ForkJoinPool;
import java.util.concurrent.ForkJoinTask;
import java.util.function.IntConsumer;

/** Hillis and Steele's scan. Its span is short, but its work is n log n. */
public final class Scan {
    private Scan() {}

    public static void prefixSums(int[] values, long[] sums, int threads) {
        int n = values.length;
        try (ForkJoinPool pool = new ForkJoinPool(threads)) {
            long[] old = new long[n];
            pool.invoke(ForkJoinTask.adapt(() -> forEach(0, n, i -> sums[i] = values[i])));
            for (int distance = 1; distance < n; distance *= 2) {
                int back = distance;
                pool.invoke(ForkJoinTask.adapt(() -> forEach(0, n, i -> old[i] = sums[i])));
                pool.invoke(ForkJoinTask.adapt(() -> forEach(back, n, i -> sums[i] += old[i - back])));
            }
        }
    }

    private static void forEach(int from, int to, IntConsumer body) {
        if (to - from <= 8192) {
            for (int i = from; i < to; i++) {
                body.accept(i);
            }
            return;
        }
        int middle = (from + to) >>> 1;
        ForkJoinTask<?> forked = ForkJoinTask.adapt(() -> forEach(from, middle, body)).fork();
        forEach(middle, to, body);
        forked.join();
    }
}
