// Loses: Pack: Work and span
package assignment;

import java.util.Arrays;
import java.util.concurrent.ForkJoinPool;
import java.util.concurrent.ForkJoinTask;

/** Joins the halves' results into a new array. The last join copies them all, so the span is n and the work n log n. */
public final class Pack {
    private Pack() {}

    public static int[] pack(int[] values, int limit, int threads) {
        try (ForkJoinPool pool = new ForkJoinPool(threads)) {
            return pool.invoke(ForkJoinTask.adapt(() -> pack(values, limit, 0, values.length)));
        }
    }

    private static int[] pack(int[] values, int limit, int from, int to) {
        if (to - from <= 2048) {
            int[] kept = new int[to - from];
            int count = 0;
            for (int i = from; i < to; i++) {
                if (values[i] < limit) {
                    kept[count++] = values[i];
                }
            }
            return Arrays.copyOf(kept, count);
        }
        int middle = (from + to) >>> 1;
        ForkJoinTask<int[]> forked = ForkJoinTask.adapt(() -> pack(values, limit, from, middle)).fork();
        int[] right = pack(values, limit, middle, to), left = forked.join();
        int[] both = Arrays.copyOf(left, left.length + right.length);
        System.arraycopy(right, 0, both, left.length, right.length);
        return both;
    }
}
