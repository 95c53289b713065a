package assignment;

/** The lesson is in {@link Kernel}, which the threads, the tasks and the ranks use too. */
public final class Matmul {
    private Matmul() {}

    public static int[] multiply(int m, int n, int k, float[] a, float[] b, float[] c, int threads) {
        Block whole = Block.of(c, m, n);
        whole.clear();
        Kernel.addProduct(Block.of(a, m, k), Block.of(b, k, n), whole);
        TwoSmallest search = new TwoSmallest();
        whole.offerTo(search, 0);
        return search.indices();
    }
}
