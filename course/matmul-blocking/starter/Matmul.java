package assignment;

/** A matrix product that makes good use of the cache. */
public final class Matmul {
    private Matmul() {}

    /**
     * Writes A times B into C, which arrives full of NaN. Ignore {@code threads}.
     *
     * @return the row-major indices of the smallest and the second smallest cell of C
     */
    public static int[] multiply(int m, int n, int k, float[] a, float[] b, float[] c, int threads) {
        // TODO: the product, first as three plain loops and then in blocks.
        // TODO: the two smallest cells.
        return new int[] {-1, -1};
    }
}
