package gradus.simd.gemm;

import static gradus.simd.gemm.MicroKernel.MR;
import static gradus.simd.gemm.MicroKernel.NR;

import gradus.core.Ints;

/**
 * How a product is cut to fit the caches: all workers share an mc×kc panel of A, and each has a kc×nc block of B.
 *
 * <p>A blocking suits the sizes that it was made for, and is correct for any.
 */
public record Blocking(int mc, int kc, int nc) {
    /** B is packed once for each panel of rows. With 1024 rows, 16 Sapphire Rapids cores lost an eighth. */
    private static final int MAX_MC = 4096;

    /** C is read and written once for each panel of depth. With 512, Sapphire Rapids lost 6%. */
    static final int MAX_KC = 1024;

    private static final int MAX_NC = 1024;

    /** Narrower blocks than this are packed in runs too short for the prefetcher. */
    private static final int NARROW_BLOCK = 256;

    /**
     * Half of a large L2. A block that fits a small L2 is so narrow that B and C are visited in short runs; on Zen 3,
     * 384 KB lost 5% to a wide block that waits in L3.
     */
    private static final int B_BLOCK_FLOATS =
            Caches.L2_BYTES >= 1 << 20 ? Caches.L2_BYTES / 2 / Float.BYTES : MAX_KC * MAX_NC;

    /**
     * The distance between packed rows of A. As a constant it lets one register address all of a tile's rows, and the extra
     * cache line keeps them out of each other's cache sets.
     */
    public static final long A_ROW_BYTES = MAX_KC * Float.BYTES + 64;

    /** The distance between the rows of a task's sums, for the same reasons. */
    public static final int SUMS_STRIDE = MAX_NC + 16;

    /** The rows of one task: few enough to even out the workers, and enough to be worth claiming. */
    static final int TASK_ROWS = 4 * MR;

    public Blocking {
        if (mc % MR != 0 || nc % NR != 0 || kc > MAX_KC || nc > MAX_NC) {
            throw new IllegalArgumentException("cache blocks must hold whole register tiles, and fit the strides");
        }
    }

    /** For an m×n×k product that this many workers share. */
    public static Blocking of(int m, int n, int k, int workers) {
        int mc = evenPiece(m, MAX_MC, MR);
        int kc = evenPiece(k, MAX_KC, 1);
        int fitsCache = Math.min(B_BLOCK_FLOATS / kc, MAX_NC) / NR * NR;
        // Workers that share a block each pack it, so give each its own, unless that leaves blocks very narrow.
        int ownBlock = Math.max(Math.ceilDiv(n, workers), NARROW_BLOCK);
        // With few rows, only narrow blocks give every worker a task.
        int enoughTasks = Math.ceilDiv(n, Math.ceilDiv(workers, Math.ceilDiv(mc, TASK_ROWS)));
        int widest = Math.clamp(Math.min(ownBlock, enoughTasks), 1, fitsCache);
        return new Blocking(mc, kc, evenPiece(n, Ints.roundUp(widest, NR), NR));
    }

    /** The panels in an A of m×k. */
    public long panels(int m, int k) {
        return (long) Math.ceilDiv(m, mc) * Math.ceilDiv(k, kc);
    }

    /** How many of {@code threads} can find a task in one panel of an m×n product. */
    public static int usefulWorkers(int m, int n, int threads) {
        long tasks = (long) Math.ceilDiv(Math.min(m, MAX_MC), TASK_ROWS) * Math.ceilDiv(n, NR);
        return Math.clamp(tasks, 1, threads);
    }

    /** Cuts 513 into 257 and 256, not into 512 and a remnant that costs a whole pass. */
    private static int evenPiece(int total, int limit, int multiple) {
        int size = Math.max(total, 1);
        return Ints.roundUp(Math.ceilDiv(size, Math.ceilDiv(size, limit)), multiple);
    }
}
