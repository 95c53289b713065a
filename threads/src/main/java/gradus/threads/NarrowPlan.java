package gradus.threads;

import static gradus.simd.gemm.Blocking.STRIP_ROWS;
import static gradus.simd.gemm.Blocking.evenPiece;
import static gradus.simd.gemm.Lanes.LANES;
import static gradus.simd.gemm.MicroKernel.MR;
import static gradus.simd.gemm.MicroKernel.NR;

import gradus.core.Ints;
import gradus.core.matmul.LongSums;
import gradus.core.matmul.Shape;
import gradus.simd.gemm.Costs;
import gradus.simd.gemm.InPlaceKernel;
import gradus.threads.team.Team;

/**
 * How a {@link NarrowJob} is cut. A task has mc rows, nc columns and one of the slices of k, which it takes in panels of
 * depth kc.
 */
record NarrowPlan(InPlaceKernel kernel, boolean packsB, int threads, int mc, int nc, int kc, int slices) {
    /** A thread that gets less work than this costs more than it brings. */
    private static final double SECONDS_PER_THREAD = 4e-6;

    /** Enough that a slow core, which ends its last task late, holds up the others for little of the time. */
    private static final int TASKS_PER_THREAD = 8;

    /** A thread's packed block of B, 512 KB. It stays in L2 even if two hardware threads share that. */
    private static final int BLOCK_FLOATS = 128 << 10;

    /** A task that packs B afresh should use it for so many rows, and a slice of k should be so deep. */
    private static final int WORTH_PACKING = 512;

    /** The widths between which rows of B and C are long enough to stream, and tasks still many. */
    private static final int MIN_COLS = 64, MAX_COLS = 256;

    /**
     * With few rows, the time goes to reading B. Its blocks are then wide and shallow, so that memory is read in long
     * runs. At 35x8457x2560, 16 Sapphire Rapids cores were half as fast again as with 128 columns.
     */
    private static final int STREAMED_COLS = 576, STREAMED_DEPTH = 128;

    /** With more rows, the finer tasks of {@link Threads} were faster on 16 Xeon cores. */
    private static final int MAX_ROWS = 256;

    /** Up to so many rows, B is not packed. At 8x8457x2560 that is half as fast again, and at 12 rows a fifth faster. */
    private static final int UNPACKED_ROWS = 12;

    /** Without packing, only the sums must stay in the cache. */
    private static final int UNPACKED_SIDE = 1024;

    /** Whether C has few rows or few columns, counted in tiles, or the product is over in some ten barriers' time. */
    static boolean suits(Shape shape, int threads) {
        return shape.m() <= Math.min(8 * NR, MAX_ROWS)
                || shape.n() <= Math.max(MIN_COLS, 2 * NR)
                || shape.flops() <= 2e7 * (threads - 1);
    }

    static NarrowPlan of(Shape shape, int maxThreads) {
        int m = shape.m(), n = shape.n(), k = shape.k();
        InPlaceKernel kernel = InPlaceKernel.of(n, k);
        int threads = Math.clamp((long) (oneThreadSeconds(shape) / SECONDS_PER_THREAD), 1, maxThreads);
        int wanted = threads == 1 ? 1 : TASKS_PER_THREAD * threads;

        // First the columns. A tall A is read once for each block, so its blocks are as wide as can be.
        int width = m / 8 >= n ? MAX_COLS : Math.clamp(n / wanted, MIN_COLS, MAX_COLS);
        boolean streamsB = m <= 2 * STRIP_ROWS && (long) (n / STREAMED_COLS) * (k / WORTH_PACKING) >= 3L * threads;
        int unpackedWidth = Math.clamp(2L * n * Math.ceilDiv(k, WORTH_PACKING) / wanted, 2 * MIN_COLS, UNPACKED_SIDE);
        int nc = evenPiece(n, !packsB(shape) ? unpackedWidth : streamsB ? STREAMED_COLS : width, kernel.cols());
        int blocks = Math.ceilDiv(n, nc);
        int fitsCache = Math.min(LongSums.MAX_TERMS, BLOCK_FLOATS / nc / LANES * LANES);
        int deepest = !packsB(shape) ? UNPACKED_SIDE : streamsB ? STREAMED_DEPTH : fitsCache;

        // Then the rows. If one packed block holds all of k, it stays from task to task, and a task can be one strip.
        // Where a thread would get only a few strips, half strips let all threads end closer together.
        int strip = (long) blocks * m / STRIP_ROWS < 4L * wanted ? STRIP_ROWS / 2 : STRIP_ROWS;
        int groups = Math.clamp(m / WORTH_PACKING, 1, Math.ceilDiv(wanted, blocks));
        int mc = k <= deepest && m > 2 * STRIP_ROWS ? strip : evenPiece(m, Math.ceilDiv(m, groups), MR);

        // Last k, since its slices cost memory and a second pass.
        long rectangles = (long) blocks * Math.ceilDiv(m, mc);
        int slices =
                2 * rectangles >= wanted ? 1 : Math.clamp(k / WORTH_PACKING, 1, (int) Math.ceilDiv(wanted, rectangles));
        int kc = evenPiece(Math.ceilDiv(k, slices), deepest, LANES);
        slices = Math.min(slices, Math.ceilDiv(k, kc));
        return new NarrowPlan(kernel, packsB(shape), (int) Math.min(threads, rectangles * slices), mc, nc, kc, slices);
    }

    /** For a job's detail. */
    String method() {
        if (!packsB) {
            return "scaled rows";
        }
        return kernel == InPlaceKernel.DOTS ? "dot products" : MR + "x" + kernel.cols() + " tile, A in place";
    }

    double seconds(Shape shape) {
        return Costs.crowded(oneThreadSeconds(shape) / threads, threads)
                + (slices > 1 ? 2 : 1) * Team.phaseSeconds(threads);
    }

    /** With very few rows, each cell of B is used too seldom to repay packing, unless the rows of B are short. */
    private static boolean packsB(Shape shape) {
        return shape.m() > UNPACKED_ROWS || shape.n() < 16 * shape.m() * Math.max(2, shape.m());
    }

    private static double oneThreadSeconds(Shape shape) {
        InPlaceKernel kernel = InPlaceKernel.of(shape.n(), shape.k());
        double rows = packsB(shape) ? Ints.roundUp(shape.m(), MR) : 2.0 * shape.m();
        double vectors = (double) Math.ceilDiv(shape.n(), kernel.cols()) * kernel.cols() / LANES;
        double steps = rows * vectors * (shape.k() + 12.0);
        return 500e-9 + steps * Costs.VECTOR_FMA_SECONDS + shape.m() * 20e-9 + shape.k() * 3e-9 + Costs.traffic(shape);
    }
}
