package gradus.simd.gemm;

import static gradus.simd.gemm.MicroKernel.MR;
import static gradus.simd.gemm.MicroKernel.NR;

import gradus.core.Ints;
import gradus.core.SystemFiles;

/**
 * How a product is cut to fit the caches. A panel of A has mc×kc cells. A block of B has kc×nc, and stays in the L2 of the
 * worker that packed it. A task multiplies one strip of the panel by one block.
 *
 * <p>A blocking suits the sizes that it was made for, and is correct for any.
 *
 * @param packsA whether the workers share a packed copy of the panel. If not, they read A where it lies
 */
public record Blocking(int mc, int kc, int nc, boolean packsA) {
    /** B is packed once for each panel of rows. With 1024 rows, 16 Sapphire Rapids cores lost an eighth. */
    private static final int MAX_MC = 4096;

    /** C is read and written once for each panel of depth. With 512, Sapphire Rapids lost 6%. */
    public static final int MAX_KC = 1024;

    /** An A that is not packed needs no buffer, so its panels can be taller and deeper. */
    private static final int IN_PLACE_MC = 1 << 20, IN_PLACE_KC = 2048;

    /** Narrower blocks visit C in runs that are too short. */
    private static final int MIN_NC = 64, MAX_NC = 1024;

    private static final int L2_BYTES =
            Math.toIntExact(SystemFiles.cacheBytes(2).orElse(2L << 20));

    /**
     * Half of a large L2. A block that fits a small L2 is so narrow that B and C are visited in short runs; on Zen 3,
     * 384 KB lost 5% to a wide block that waits in L3.
     */
    private static final int L2_FLOATS = L2_BYTES >= 1 << 20 ? L2_BYTES / 2 / Float.BYTES : MAX_KC * MAX_NC;

    /**
     * The distance between packed rows of A. As a constant it lets one register address all of a tile's rows, and the extra
     * cache line keeps them out of each other's cache sets.
     */
    public static final long A_ROW_BYTES = MAX_KC * Float.BYTES + 64;

    /** The distance between the rows of a strip's sums, for the same reasons. */
    public static final int SUMS_STRIDE = MAX_NC + 16;

    /** The rows of a strip. Its tiles reuse a sliver of B, and as a task it is small enough to even out the workers. */
    public static final int STRIP_ROWS = 4 * MR;

    public Blocking {
        if (mc % MR != 0 || nc % NR != 0 || kc > (packsA ? MAX_KC : IN_PLACE_KC) || nc > MAX_NC) {
            throw new IllegalArgumentException("cache blocks must hold whole register tiles, and fit the strides");
        }
    }

    /** For an m×n×k product that this many workers share. */
    public static Blocking of(int m, int n, int k, int workers, boolean packsA) {
        int mc = evenPiece(m, packsA ? MAX_MC : IN_PLACE_MC, MR);
        int kc = evenPiece(k, packsA ? MAX_KC : IN_PLACE_KC, 1);
        int fitsCache = Math.clamp(L2_FLOATS / kc / NR, 1, MAX_NC / NR) * NR;
        // Workers that have the same block each pack it. But A is read once for each block, which counts if A is tall.
        int ownBlock = Math.max(m / 2 > n ? 2 * MIN_NC : MIN_NC, Math.ceilDiv(n, workers));
        // With few rows, only narrow blocks give every worker a task.
        int enoughTasks = Math.ceilDiv(n, Math.ceilDiv(workers, Math.ceilDiv(mc, STRIP_ROWS)));
        int widest = Ints.roundUp(Math.clamp(Math.min(ownBlock, enoughTasks), 1, fitsCache), NR);
        return new Blocking(mc, kc, evenPiece(n, widest, NR), packsA);
    }

    /**
     * Whether so many workers should share a packed A. Writing a buffer that many cores have read is slow: 16 Xeon cores
     * spent up to a quarter of their time on it. The kernel for an A in place is as fast only with 32 registers.
     */
    public static boolean paysToPackA(int workers) {
        return workers <= 4 || InPlaceKernel.WIDEST != InPlaceKernel.FOUR_VECTORS;
    }

    /** For a job's detail. */
    public String describe() {
        return MicroKernel.describe() + (packsA ? "" : ", A in place");
    }

    /** Room for the sums of one strip. */
    public float[] newSums() {
        return new float[Math.min(STRIP_ROWS, mc) * SUMS_STRIDE];
    }

    /** How many of {@code threads} can find a task in one panel of an m×n product. */
    public static int usefulWorkers(int m, int n, int threads) {
        long tasks = (long) Math.ceilDiv(Math.min(m, MAX_MC), STRIP_ROWS) * Math.ceilDiv(n, NR);
        return Math.clamp(tasks, 1, threads);
    }

    /** Cuts 513 into 257 and 256, not into 512 and a remnant that costs a whole pass. */
    public static int evenPiece(int total, int limit, int multiple) {
        int size = Math.max(total, 1);
        return Ints.roundUp(Math.ceilDiv(size, Math.ceilDiv(size, limit)), multiple);
    }
}
