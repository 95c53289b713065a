package assignment;

/** Part 2: one thread, on the Vector API. */
public final class VectorMatmul {
    private VectorMatmul() {}

    /**
     * Writes A times B into C, which arrives full of NaN. Ignore {@code threads}.
     *
     * @return the row-major indices of the smallest and the second smallest cell of C
     */
    public static int[] multiply(int m, int n, int k, float[] a, float[] b, float[] c, int threads) {
        // TODO: clear C, let Kernel add the product, and search C.
        return new int[] {-1, -1};
    }
}
