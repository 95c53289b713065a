package assignment;

/** Part 3: several threads, and a minimum that they share without a lock. */
public final class ThreadMatmul {
    private ThreadMatmul() {}

    /**
     * Writes A times B into C, which arrives full of NaN. Use {@code threads} threads.
     *
     * @return the row-major indices of the smallest and the second smallest cell of C
     */
    public static int[] multiply(int m, int n, int k, float[] a, float[] b, float[] c, int threads)
            throws InterruptedException {
        // TODO: give each thread rows of C. Kernel multiplies them, and a TwoSmallest of its own searches them.
        // TODO: merge the threads' results in a SharedMinima, and wait for all of them.
        return new int[] {-1, -1};
    }
}
