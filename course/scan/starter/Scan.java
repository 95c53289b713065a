package assignment;

/** A prefix sum as a tree of tasks. */
public final class Scan {
    private Scan() {}

    /** Sets sums[i] to values[0] + ... + values[i], for every i. Use a pool of {@code threads} workers. */
    public static void prefixSums(int[] values, long[] sums, int threads) {
        // TODO: one pass up a tree of ranges for their totals, and one pass down for the sums.
    }
}
