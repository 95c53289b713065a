package assignment;

/** Part 4: a tree of tasks. */
public final class ForkJoinMatmul {
    private ForkJoinMatmul() {}

    /**
     * Writes A times B into C, which arrives full of NaN. Use a pool of {@code threads} workers.
     *
     * @return the row-major indices of the smallest and the second smallest cell of C
     */
    public static int[] multiply(int m, int n, int k, float[] a, float[] b, float[] c, int threads) {
        // TODO: a RecursiveTask that halves its Block of C, and returns that block's TwoSmallest.
        return new int[] {-1, -1};
    }
}
