package gradus.core.matmul;

/**
 * Keeps the cells of C accurate however large k is.
 *
 * <p>A float sum loses more of each term the larger it has grown: ones stop adding up at 2²⁴. So no float here takes
 * more than about {@link #MAX_TERMS} additions. A kernel sums one panel of the depth from zero and adds that to C. If
 * there are too many panels even so, C is moved to totals in double precision from time to time.
 */
public final class LongSums {
    /** So many additions lose at most 2.5e-4 of the terms' magnitudes, and in practice under a quarter of that. */
    public static final int MAX_TERMS = 4096;

    private final long k;
    private final long period;
    private final double[] totals;

    /** For so many cells, which get their k terms in panels of about this depth. A short sum needs no memory. */
    public LongSums(int cells, long k, int panelDepth) {
        this.k = k;
        period = (long) panelDepth * MAX_TERMS / 4;
        totals = new double[k > period ? cells : 0];
    }

    /** Whether cells that have just been given the terms from {@code start} to {@code end} must now be carried. */
    public boolean isDue(long start, long end) {
        return totals.length > 0 && (end == k || start / period != end / period);
    }

    /**
     * Moves {@code count} floats from {@code c[at]} on to the totals from {@code cell} on. It leaves zeros behind, or the
     * whole sums if {@code end} is k. Threads may carry different cells at the same time.
     */
    public void carry(float[] c, int at, int cell, int count, long end) {
        for (int j = 0; j < count; j++) {
            double total = totals[cell + j] + c[at + j];
            totals[cell + j] = end == k ? 0 : total;
            c[at + j] = end == k ? (float) total : 0;
        }
    }
}
