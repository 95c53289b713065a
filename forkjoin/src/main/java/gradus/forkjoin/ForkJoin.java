package gradus.forkjoin;

import static gradus.simd.gemm.Blocking.STRIP_ROWS;
import static gradus.simd.gemm.MicroKernel.NR;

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
import gradus.simd.gemm.MicroKernel;
import gradus.simd.gemm.PackedA;
import gradus.simd.gemm.PackedB;
import gradus.simd.gemm.Range;
import gradus.simd.gemm.Sink;
import gradus.simd.gemm.Source;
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

        /** What is done to a rectangle once it is no larger than {@code height} by {@code width}. */
        private record Leaf(int height, int width, BiConsumer<Range, Range> work) {}

        private Split(@Nullable Split parent, Range rows, Range cols, Leaf leaf) {
            super(parent);
            this.rows = rows;
            this.cols = cols;
            this.leaf = leaf;
        }

        /** Gives {@code work} the whole rectangle, piece by piece, in the caller's pool, and waits for the last piece. */
        static void forEach(Range rows, int height, Range cols, int width, BiConsumer<Range, Range> work) {
            TaskPool.invoke(new Split(null, rows, cols, new Leaf(height, width, work)));
        }

        @Override
        public void compute() {
            if (cols.size() > leaf.width) { // Columns first, so that a worker's part of B stays in its L2.
                halves(rows, cols.share(0, 2, leaf.width), rows, cols.share(1, 2, leaf.width));
            } else if (rows.size() > leaf.height) {
                halves(rows.share(0, 2, leaf.height), cols, rows.share(1, 2, leaf.height), cols);
            } else {
                leaf.work.accept(rows, cols);
                tryComplete();
            }
        }

        private void halves(Range nearRows, Range nearCols, Range farRows, Range farCols) {
            setPendingCount(1); // The half that ends second completes this task.
            var _ = new Split(this, farRows, farCols, leaf).fork();
            new Split(this, nearRows, nearCols, leaf).compute();
        }
    }

    /** The loops of {@code simd-packed}, with a tree of tasks for each step. Tuned for m×n×k, and correct for any. */
    static final class Loops implements Gemm {
        /** The rows of B that one task packs: some ten microseconds of copying. */
        private static final int PACKED_ROWS = 64;

        final TaskPool pool;
        private final Blocking blocking;
        private final PackedA packedA;
        private final PackedB packedB;

        @SuppressWarnings("ThreadLocalUsage") // The buffers fit this blocking, and go when the pool's threads do.
        private final ThreadLocal<float[]> sums;

        Loops(int m, int n, int k, int threads) {
            int size = Blocking.usefulWorkers(m, n, threads);
            blocking = Blocking.of(m, n, k, size);
            packedA = new PackedA(blocking);
            packedB = new PackedB(blocking);
            sums = ThreadLocal.withInitial(blocking::newSums);
            pool = new TaskPool(size);
        }

        @Override
        public TwoSmallest multiply(Source a, Source b, Sink c) {
            AtomicTwoSmallest search = new AtomicTwoSmallest();
            pool.run(() -> multiplyInPool(a, b, c, search));
            return search.result();
        }

        private void multiplyInPool(Source a, Source b, Sink c, AtomicTwoSmallest search) {
            Range m = Range.upTo(a.rows()), n = Range.upTo(b.cols()), k = Range.upTo(a.cols());
            int width = blocking.taskCols();
            for (Range rows : m.cut(blocking.mc())) {
                for (Range depth : k.cut(blocking.kc())) {
                    Split.forEach(rows, STRIP_ROWS, depth, blocking.kc(), (strip, _) -> packedA.pack(a, strip, depth));
                    for (Range block : n.cut(blocking.nc())) {
                        Split.forEach(depth, PACKED_ROWS, block, width, (part, cols) -> packedB.pack(b, part, cols));
                        Split.forEach(rows, STRIP_ROWS, block, width, (strip, cols) -> {
                            multiplyStrip(strip, cols, depth, c, search);
                        });
                    }
                }
            }
        }

        private void multiplyStrip(Range strip, Range cols, Range depth, Sink c, AtomicTwoSmallest search) {
            for (int j = 0; j < cols.size(); j += NR) {
                MicroKernel.multiply(packedA, packedB, strip, cols, depth, j, sums.get());
            }
            TwoSmallest own = search.newLocal();
            c.update(sums.get(), strip, cols, depth, own);
            search.merge(own);
        }

        @Override
        public void close() {
            pool.close();
            packedA.close();
            packedB.close();
        }
    }
}
