package gradus.simd.gemm;

import static gradus.simd.gemm.MicroKernel.MR;
import static gradus.simd.gemm.MicroKernel.NR;

import gradus.core.Ints;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;

/**
 * How a product is cut to fit the caches. The workers share a packed panel of A, mc×kc, and a packed block of B, kc×nc.
 * A task multiplies a strip of the panel by {@code taskCols} columns of the block, which stay in its core's L2. With
 * one worker, those columns are the whole block.
 *
 * <p>A blocking suits the sizes that it was made for, and is correct for any.
 */
public record Blocking(int mc, int kc, int nc, int taskCols) {
    /** B is packed once for each panel of rows. With 1024 rows, 16 Sapphire Rapids cores lost an eighth. */
    private static final int MAX_MC = 4096;

    /** C is read and written once for each panel of depth. With 512, Sapphire Rapids lost 6%. */
    public static final int MAX_KC = 1024;

    private static final int MAX_NC = 4096, MAX_TASK_COLS = 1024;

    /** With fewer tasks for each worker, they are made half as wide. At 512x3000x1536, 16 Xeon cores gained a tenth. */
    private static final long FEW_TASKS = 32;

    private static final int L2_BYTES = l2Bytes();

    /**
     * Half of a large L2. A block that fits a small L2 is so narrow that B and C are visited in short runs; on Zen 3,
     * 384 KB lost 5% to a wide block that waits in L3.
     */
    private static final int L2_FLOATS = L2_BYTES >= 1 << 20 ? L2_BYTES / 2 / Float.BYTES : MAX_KC * MAX_TASK_COLS;

    /**
     * The distance between packed rows of A. As a constant it lets one register address all of a tile's rows, and the extra
     * cache line keeps them out of each other's cache sets.
     */
    public static final long A_ROW_BYTES = MAX_KC * Float.BYTES + 64;

    /** The distance between the rows of a strip's sums, for the same reasons. */
    public static final int SUMS_STRIDE = MAX_TASK_COLS + 16;

    /** The rows of a strip. Its tiles reuse a sliver of B, and as a task it is small enough to even out the workers. */
    public static final int STRIP_ROWS = 4 * MR;

    public Blocking {
        if (mc % MR != 0 || nc % taskCols != 0 || taskCols % NR != 0 || kc > MAX_KC || taskCols > MAX_TASK_COLS) {
            throw new IllegalArgumentException("cache blocks must hold whole register tiles, and fit the strides");
        }
    }

    /** For an m×n×k product that this many workers share. */
    public static Blocking of(int m, int n, int k, int workers) {
        int mc = evenPiece(m, MAX_MC, MR);
        int kc = evenPiece(k, MAX_KC, 1);
        int fitsCache = Math.min(L2_FLOATS / kc, MAX_TASK_COLS) / NR * NR;
        int strips = Math.ceilDiv(mc, STRIP_ROWS);
        // A worker that takes over a task must first fetch its columns of B. That counts when tasks are few.
        int halves = workers > 1 && (long) strips * Math.ceilDiv(n, fitsCache) < FEW_TASKS * workers ? 2 : 1;
        // With few rows, only narrow tasks give every worker one.
        int enoughTasks = Math.ceilDiv(n, Math.ceilDiv(workers, strips));
        int widest = Math.max(1, fitsCache / NR / halves) * NR;
        int taskCols = evenPiece(n, Ints.roundUp(Math.clamp(enoughTasks, 1, widest), NR), NR);
        int blockCols = Math.min(halves * workers, MAX_NC / taskCols) * taskCols;
        return new Blocking(mc, kc, evenPiece(n, blockCols, taskCols), taskCols);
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

    /** The size of one core's L2 cache. Java has no call for it, so it is asked of Linux, and guessed elsewhere. */
    private static int l2Bytes() {
        try {
            String size = Files.readString(Path.of("/sys/devices/system/cpu/cpu0/cache/index2/size"));
            return Integer.parseInt(size.strip().replace("K", "")) * 1024;
        } catch (IOException | NumberFormatException unknown) {
            return 2 << 20;
        }
    }
}
