package assignment;

import java.util.ArrayList;
import java.util.List;

/**
 * Each thread makes one band of rows of C, and searches it. It touches the shared result only twice, at its end, so the
 * threads hardly ever meet there.
 */
public final class Matmul {
    private Matmul() {}

    public static int[] multiply(int m, int n, int k, float[] a, float[] b, float[] c, int threads)
            throws InterruptedException {
        SharedMinima minima = new SharedMinima();
        List<Thread> workers = new ArrayList<>();
        for (long id = 0; id < threads; id++) {
            // Bands differ by one row at most, and each begins where the last one ends.
            int top = (int) (m * id / threads), bottom = (int) (m * (id + 1) / threads);
            Block rowsOfA = Block.of(a, m, k).sliceRows(top, bottom);
            Block band = Block.of(c, m, n).sliceRows(top, bottom);
            workers.add(Thread.ofPlatform().start(() -> work(rowsOfA, Block.of(b, k, n), band, minima)));
        }
        for (Thread worker : workers) {
            worker.join(); // All that the worker wrote is visible after this.
        }
        return minima.indices();
    }

    private static void work(Block a, Block b, Block band, SharedMinima minima) {
        band.clear();
        Kernel.addProduct(a, b, band);
        TwoSmallest search = new TwoSmallest();
        band.offerTo(search, 0);
        minima.offerKey(search.firstKey());
        minima.offerKey(search.secondKey());
    }
}
