package gradus.forkjoin;

import static gradus.simd.gemm.Blocking.STRIP_ROWS;

import gradus.core.Rung;
import gradus.core.Settings;
import gradus.core.Tier;
import gradus.core.matmul.AtomicTwoSmallest;
import gradus.core.matmul.MatmulJob;
import gradus.core.matmul.Shape;
import gradus.core.matmul.TwoSmallest;
import gradus.simd.VectorVariant;
import gradus.simd.gemm.Blocking;
import gradus.simd.gemm.Gemm;
import gradus.simd.gemm.GemmJob;
import gradus.simd.gemm.PackedA;
import gradus.simd.gemm.Range;
import gradus.simd.gemm.Sink;
import gradus.simd.gemm.Source;
import gradus.simd.gemm.StripWorker;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CountedCompleter;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;

/**
 * Halves C again and again into tasks, and lets idle workers steal them, in the manner of OpenMP or Cilk tasks.
 *
 * <p>Removes: the hand-made scheduler of {@code threads}. The end of a task tree takes the place of the barrier, and
 * stealing that of the counters. A worker goes on with the near half and leaves the far half in its queue. So a thief
 * takes the largest piece there is, and neighbouring strips, which use the same columns of B, stay on one core.
 *
 * <p>Next bottleneck: the 2mnk operations themselves.
 *
 * <p>{@code ./gradus bench matmul --variants threads,forkjoin --sizes 2048}
 */
public final class ForkJoin implements VectorVariant {

    @Override
    public Rung rung() {
        return new Rung("forkjoin", Tier.MULTICORE, 20, "split into tasks and let idle workers steal");
    }

    @Override
    public MatmulJob prepare(Shape shape, Settings settings) {
        return new GemmJob(shape, new Loops(shape.m(), shape.n(), shape.k(), settings.threads()));
    }

    /**
     * A rectangle of a matrix. Its halves report to it when they end, and are not joined: a worker that waits in a join
     * may only help with that one task, and would often sit idle.
     */
    static final class Split extends CountedCompleter<@Nullable Void> {
        private final Range rows, cols;
        private final Leaf leaf;

        /**
         * What is done to a rectangle once it is no larger than {@code height} by {@code width}.
         *
         * @param share how many rows of that width make one worker's fair share
         */
        private record Leaf(int height, int width, long share, BiConsumer<Range, Range> work) {}

        private Split(@Nullable Split parent, Range rows, Range cols, Leaf leaf) {
            super(parent);
            this.rows = rows;
            this.cols = cols;
            this.leaf = leaf;
        }

        /** Gives {@code work} the whole rectangle, piece by piece, in the caller's pool, and waits for the last piece. */
        static void forEach(Range rows, int height, Range cols, int width, BiConsumer<Range, Range> work) {
            long share = (long) rows.size() * cols.pieces(width) / getPool().getParallelism();
            TaskPool.invoke(new Split(null, rows, cols, new Leaf(height, width, share, work)));
        }

        @Override
        public void compute() {
            if (cols.size() > leaf.width) { // Columns first, so that a worker's part of B stays in its L2.
                halves(rows, cols.share(0, 2, leaf.width), rows, cols.share(1, 2, leaf.width));
            } else if (rows.size() > leaf.height) {
                Range rest = isOneShare() ? doFirstLeaf() : rows;
                halves(rest.share(0, 2, leaf.height), cols, rest.share(1, 2, leaf.height), cols);
            } else {
                leaf.work.accept(rows, cols);
                tryComplete();
            }
        }

        private boolean isOneShare() {
            return rows.size() > Math.max(leaf.share / 2, 2L * leaf.height) && rows.size() <= leaf.share + leaf.height;
        }

        /** While this worker works and does not fork, the idle ones find only whole shares to steal. Returns the rest. */
        private Range doFirstLeaf() {
            leaf.work.accept(rows.piece(0, leaf.height), cols);
            return new Range(rows.start() + leaf.height, rows.size() - leaf.height);
        }

        private void halves(Range nearRows, Range nearCols, Range farRows, Range farCols) {
            setPendingCount(1); // The half that ends second completes this task.
            var _ = new Split(this, farRows, farCols, leaf).fork();
            new Split(this, nearRows, nearCols, leaf).compute();
        }
    }

    /** The loops of {@code simd-packed}, with a tree of tasks for each step. Tuned for m×n×k, and correct for any. */
    private static final class Loops implements Gemm {
        /** A thief must pack a block of B before it can start, so a task has two strips. */
        private static final int TASK_ROWS = 2 * STRIP_ROWS;

        private final TaskPool pool;
        private final Blocking blocking;
        private final PackedA packedA;
        private final Map<Thread, StripWorker> workers = new ConcurrentHashMap<>();

        Loops(int m, int n, int k, int threads) {
            int size = Blocking.usefulWorkers(m, n, threads);
            blocking = Blocking.of(m, n, k, size, Blocking.paysToPackA(threads));
            packedA = new PackedA(blocking);
            pool = new TaskPool(size);
        }

        @Override
        public TwoSmallest multiply(Source a, Source b, Sink c) {
            AtomicTwoSmallest search = new AtomicTwoSmallest();
            // The pool replaces threads that were idle for long.
            workers.keySet().removeIf(thread -> !thread.isAlive());
            pool.run(() -> multiplyInPool(a, b, c, search));
            return search.result();
        }

        private void multiplyInPool(Source a, Source b, Sink c, AtomicTwoSmallest search) {
            Range m = Range.upTo(a.rows()), n = Range.upTo(b.cols()), k = Range.upTo(a.cols());
            for (Range rows : m.cut(blocking.mc())) {
                for (Range depth : k.cut(blocking.kc())) {
                    if (blocking.packsA()) {
                        Split.forEach(
                                rows, STRIP_ROWS, depth, blocking.kc(), (part, _) -> packedA.pack(a, part, depth));
                    }
                    workers.values().forEach(StripWorker::startPanel);
                    Split.forEach(rows, TASK_ROWS, n, blocking.nc(), (part, cols) -> {
                        StripWorker worker =
                                workers.computeIfAbsent(Thread.currentThread(), _ -> new StripWorker(blocking));
                        TwoSmallest own = search.newLocal();
                        for (Range strip : part.cut(STRIP_ROWS)) {
                            worker.multiply(a, packedA, b, c, strip, cols, depth, own);
                        }
                        search.merge(own);
                    });
                }
            }
        }

        @Override
        public String describe() {
            return blocking.describe();
        }

        @Override
        public void close() {
            pool.close();
            packedA.close();
            workers.values().forEach(StripWorker::close);
        }
    }

    @Override
    public void warmUp(Settings settings) {
        StripWorker.warmUp(Blocking.paysToPackA(settings.threads()));
    }
}
