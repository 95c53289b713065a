package assignment;

import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;

/**
 * Threads take bands of rows from a shared counter, so that a slow core takes fewer. Each searches the cells that it
 * has just made, and merges its two best into the shared result once, at its end.
 */
public final class Matmul {
    /** Enough rows to repay a band's copy of B, and few enough that no thread is left long on its own. */
    private static final int BAND = 64;

    private Matmul() {}

    public static int[] multiply(int m, int n, int k, float[] a, float[] b, float[] c, int threads)
            throws InterruptedException {
        AtomicInteger nextRow = new AtomicInteger();
        SharedMinima minima = new SharedMinima();
        Runnable worker = () -> {
            TwoSmallest search = new TwoSmallest();
            for (int top = nextRow.getAndAdd(BAND); top < m; top = nextRow.getAndAdd(BAND)) {
                int bottom = Math.min(top + BAND, m);
                Block band = Block.of(c, m, n).sliceRows(top, bottom);
                band.clear();
                band.addProduct(Block.of(a, m, k).sliceRows(top, bottom), Block.of(b, k, n));
                band.offerTo(search, 0);
            }
            minima.offerKey(search.firstKey());
            minima.offerKey(search.secondKey());
        };

        List<Thread> helpers = new ArrayList<>();
        for (int helper = 1; helper < threads; helper++) {
            helpers.add(Thread.ofPlatform().start(worker));
        }
        worker.run();
        for (Thread helper : helpers) {
            helper.join(); // All that the helper wrote is visible after this.
        }
        return minima.indices();
    }
}
