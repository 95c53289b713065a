package gradus.threads;

import gradus.core.Ints;
import gradus.core.matmul.AtomicTwoSmallest;
import gradus.core.matmul.HostJob;
import gradus.core.matmul.Minima;
import gradus.core.matmul.Shape;
import gradus.core.matmul.TwoSmallest;
import gradus.simd.gemm.Block;
import gradus.simd.gemm.Costs;
import gradus.simd.gemm.FloatRuns;
import gradus.simd.gemm.MicroKernel;
import gradus.simd.gemm.VectorSearch;
import gradus.threads.team.TaskCounters;
import gradus.threads.team.Team;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * A product with few rows or few columns. The small operand is cheap for every thread to pack by itself, so the long
 * side is cut into pieces that share nothing and need no barrier between them.
 */
final class ThinJob extends HostJob {
    private static final int THIN = 64;

    /** So few rows of A stay in L2 between packing and use; so many columns keep a row of C in L1. */
    private static final int MAX_ROWS = 192, MAX_COLS = 4096;

    /** A thread that gets less work than this costs more than it brings. */
    private static final double SECONDS_PER_WORKER = 5e-6;

    private final Shape piece;
    private final int pieces;
    private final List<ThinKernel> kernels;
    private final List<float[]> partialSums;
    private final TaskCounters shares;
    private final Team team;

    ThinJob(Shape shape, int threads) {
        super(shape);
        piece = piece(shape, workers(shape, threads));
        pieces = pieces(shape, piece);
        int size = Math.min(workers(shape, threads), pieces);
        kernels = Stream.generate(() -> ThinKernel.of(piece)).limit(size).toList();
        partialSums = Stream.generate(() -> new float[shape.m() * shape.n()])
                .limit(piece.k() < shape.k() ? pieces : 0)
                .toList();
        shares = new TaskCounters(size);
        team = new Team(size);
    }

    static boolean suits(Shape shape) {
        return Math.min(shape.m(), shape.n()) <= THIN;
    }

    static double seconds(Shape shape, int threads) {
        int workers = workers(shape, threads);
        Shape piece = piece(shape, workers);
        int phases = piece.k() < shape.k() ? 2 : 1;
        return Costs.crowded(Math.ceilDiv(pieces(shape, piece), workers) * ThinKernel.seconds(piece), workers)
                + phases * Team.phaseSeconds(workers);
    }

    @Override
    protected Minima compute(float[] a, float[] b, float[] c) {
        AtomicTwoSmallest search = new AtomicTwoSmallest();
        shares.deal(pieces);
        team.run(worker -> {
            TwoSmallest own = new TwoSmallest();
            for (int piece = shares.claim(worker); piece != TaskCounters.NONE; piece = shares.claim(worker)) {
                multiplyPiece(kernels.get(worker), piece, a, b, c, own);
            }
            search.merge(own);
        });
        if (!partialSums.isEmpty()) {
            team.run(worker -> search.merge(addPartialSums(worker, c)));
        }
        return search.minima(shape().n());
    }

    private void multiplyPiece(ThinKernel kernel, int number, float[] a, float[] b, float[] c, TwoSmallest search) {
        int m = shape().m(), n = shape().n(), k = shape().k();
        int row = piece.m() < m ? number * piece.m() : 0;
        int col = piece.n() < n ? number * piece.n() : 0;
        int top = piece.k() < k ? number * piece.k() : 0;
        Block left = Block.of(a, m, k).part(row, top, piece.m(), piece.k());
        Block right = Block.of(b, k, n).part(top, col, piece.k(), piece.n());
        if (partialSums.isEmpty()) {
            kernel.multiply(left, right, Block.of(c, m, n).part(row, col, piece.m(), piece.n()), search);
        } else {
            // A partial sum is no cell of C, so its minima are thrown away.
            kernel.multiply(left, right, Block.of(partialSums.get(number), m, n), new TwoSmallest());
        }
    }

    /** Adds them in a fixed order, so that the bits do not depend on who finished first. */
    private TwoSmallest addPartialSums(int worker, float[] c) {
        int start = Ints.shareStart(c.length, team.size(), worker);
        int count = Ints.shareStart(c.length, team.size(), worker + 1) - start;
        System.arraycopy(partialSums.getFirst(), start, c, start, count);
        for (float[] sums : partialSums.subList(1, pieces)) {
            FloatRuns.addScaled(1, sums, start, c, start, count);
        }
        TwoSmallest own = new TwoSmallest();
        VectorSearch.offer(c, start, count, start, own);
        return own;
    }

    @Override
    public Optional<String> detail() {
        return Optional.of(kernels.getFirst().describe());
    }

    @Override
    protected void doClose() {
        team.close();
        kernels.forEach(ThinKernel::close);
    }

    private static int workers(Shape shape, int threads) {
        return Math.clamp((long) (ThinKernel.seconds(shape) / SECONDS_PER_WORKER), 1, threads);
    }

    /** Cuts one side: k if C is too small to share out, and otherwise the longer side of C. */
    private static Shape piece(Shape shape, int workers) {
        int m = shape.m(), n = shape.n(), k = shape.k();
        if (Math.max(m, n) <= Math.min(16, workers) * THIN && k / workers >= 4 * THIN) {
            return new Shape(m, n, Math.ceilDiv(k, workers));
        }
        return m >= n
                ? new Shape(cut(m, MAX_ROWS, MicroKernel.MR, workers), n, k)
                : new Shape(m, cut(n, MAX_COLS, MicroKernel.NR, workers), k);
    }

    /** A length of whole tiles that gives every worker the same number of pieces, as nearly as can be. */
    private static int cut(int side, int limit, int tile, int workers) {
        int count = Ints.roundUp(Math.ceilDiv(side, limit), workers);
        return Math.min(side, Ints.roundUp(Math.ceilDiv(side, count), tile));
    }

    private static int pieces(Shape shape, Shape piece) {
        return Math.ceilDiv(shape.m(), piece.m())
                * Math.ceilDiv(shape.n(), piece.n())
                * Math.ceilDiv(shape.k(), piece.k());
    }
}
