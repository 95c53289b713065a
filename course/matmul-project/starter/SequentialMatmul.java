package assignment;

/** Part 1: one thread, in plain Java. Every speedup in your report is measured against this. */
public final class SequentialMatmul {
    private SequentialMatmul() {}

    /**
     * Writes A times B into C, which arrives full of NaN. Ignore {@code threads}.
     *
     * @return the row-major indices of the smallest and the second smallest cell of C
     */
    public static int[] multiply(int m, int n, int k, float[] a, float[] b, float[] c, int threads) {
        // TODO: the product, first as three plain loops and then in blocks that fit the cache.
        // TODO: offer every finished cell to a TwoSmallest.
        return new int[] {-1, -1};
    }
}
