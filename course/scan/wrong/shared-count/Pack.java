// Loses: Pack: No races
// All tasks add to one count, and updates get lost.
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
            int[] count = {0};
            pool.invoke(ForkJoinTask.adapt(() -> forEach(0, n, i -> {
                flags[i] = values[i] < limit ? 1 : 0;
                count[0] += flags[i];
            })));
            // The sum up to a kept value counts it and those kept before it, so no two get the same place.
            Scan.prefixSums(flags, places, threads);
            int[] kept = new int[count[0]];
            pool.invoke(ForkJoinTask.adapt(() -> forEach(0, n, i -> {
                if (flags[i] == 1) {
                    kept[(int) places[i] - 1] = values[i];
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
