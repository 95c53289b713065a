package assignment;

import java.util.concurrent.ForkJoinPool;
import java.util.concurrent.RecursiveTask;

/**
 * Halves the longer side of C until the pieces are small, and lets idle workers steal halves. Each task returns its own
 * two smallest cells and its parent merges them, so the search shares nothing.
 */
public final class Matmul {
    /** The longest side of a leaf. A smaller one would not repay the kernel's copies of A and B. */
    private static final int LEAF = 640;

    private Matmul() {}

    public static int[] multiply(int m, int n, int k, float[] a, float[] b, float[] c, int threads) {
        try (ForkJoinPool pool = new ForkJoinPool(threads)) {
            Product whole = new Product(Block.of(a, m, k), Block.of(b, k, n), Block.of(c, m, n));
            return pool.invoke(whole).indices();
        }
    }

    @SuppressWarnings("serial") // Tasks are Serializable, but these never leave the pool.
    private static final class Product extends RecursiveTask<TwoSmallest> {
        private final Block a, b, c;

        Product(Block a, Block b, Block c) {
            this.a = a;
            this.b = b;
            this.c = c;
        }

        /** It never halves k, since both halves would write the same cells. */
        @Override
        protected TwoSmallest compute() {
            int m = c.rows(), n = c.cols();
            if (Math.max(m, n) > LEAF) {
                return m > n ? both(rows(0, m / 2), rows(m / 2, m)) : both(columns(0, n / 2), columns(n / 2, n));
            }
            TwoSmallest search = new TwoSmallest();
            c.clear();
            Kernel.addProduct(a, b, c);
            c.offerTo(search, 0);
            return search;
        }

        private Product rows(int from, int to) {
            return new Product(a.sliceRows(from, to), b, c.sliceRows(from, to));
        }

        private Product columns(int from, int to) {
            return new Product(a, b.sliceCols(from, to), c.sliceCols(from, to));
        }

        /** Offers one half to thieves, and works on the other meanwhile. */
        private static TwoSmallest both(Product mine, Product offered) {
            offered.fork();
            TwoSmallest search = mine.compute();
            TwoSmallest other = offered.join();
            search.offerKey(other.firstKey());
            search.offerKey(other.secondKey());
            return search;
        }
    }
}
