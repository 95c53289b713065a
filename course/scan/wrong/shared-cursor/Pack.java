// Loses: Pack: Right answers
// All tasks take their places from one counter, so the order is lost.
package assignment;

import java.util.concurrent.ForkJoinPool;
import java.util.concurrent.ForkJoinTask;
import java.util.function.IntConsumer;

/** A pack as a map, a prefix sum and a second map. The work is 4n, and the span is logarithmic. */
public final class Pack {
    private static final int LEAF = 2048;

    private Pack() {}

    public static int[] pack(int[] values, int limit, int threads) {
        int n = values.length;
        int[] flags = new int[n];
        long[] places = new long[n];
        try (ForkJoinPool pool = new ForkJoinPool(threads)) {
            pool.invoke(ForkJoinTask.adapt(() -> forEach(0, n, i -> flags[i] = values[i] < limit ? 1 : 0)));
            // The sum up to a kept value counts it and those kept before it, so no two get the same place.
            Scan.prefixSums(flags, places, threads);
            int[] kept = new int[n == 0 ? 0 : (int) places[n - 1]];
            int[] next = {0};
            pool.invoke(ForkJoinTask.adapt(() -> forEach(0, n, i -> {
                if (flags[i] == 1) {
                    kept[next[0]++] = values[i];
                }
            })));
            return kept;
        }
    }

    private static void forEach(int from, int to, IntConsumer body) {
        if (to - from <= LEAF) {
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
