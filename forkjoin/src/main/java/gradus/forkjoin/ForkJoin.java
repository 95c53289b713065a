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
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CountedCompleter;
import org.jspecify.annotations.Nullable;

/**
 * Halves C again and again into tasks, and lets idle workers steal them, in the manner of OpenMP or Cilk tasks.
 *
 * <p>Removes: the hand-made scheduler of {@code threads}. The end of a task tree takes the place of the barrier, and
 * stealing that of the counters. A worker goes on with the near half and leaves the far half in its queue. So a thief
 * takes the largest piece there is, and neighbouring strips, which share a block of B, stay on one core.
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

    /** Tuned for m×n×k products, and correct for any. */
    static final class Loops implements Gemm {
        final TaskPool pool;
        private final Blocking blocking;
        private final PackedA packedA;
        private final Map<Thread, Worker> workers = new ConcurrentHashMap<>();

        Loops(int m, int n, int k, int threads) {
            int size = Blocking.usefulWorkers(m, n, threads);
            blocking = Blocking.of(m, n, k, size);
            packedA = new PackedA(blocking);
            pool = new TaskPool(size);
        }

        @Override
        public TwoSmallest multiply(Source a, Source b, Sink c) {
            Range m = Range.upTo(a.rows()), n = Range.upTo(b.cols()), k = Range.upTo(a.cols());
            AtomicTwoSmallest search = new AtomicTwoSmallest();
            pool.run(() -> {
                for (Range rows : m.cut(blocking.mc())) {
                    for (Range depth : k.cut(blocking.kc())) {
                        ParallelFor.run(
                                rows.pieces(STRIP_ROWS), i -> packedA.pack(a, rows.piece(i, STRIP_ROWS), depth));
                        new Update(null, new Panel(b, c, depth, search), rows, n).invoke();
                    }
                }
            });
            return search.result();
        }

        /**
         * Adds one panel's product to a rectangle of C. Its halves report to it when they end, and are not joined: a
         * worker that waits in a join may only help with that one task, and would often sit idle.
         */
        private final class Update extends CountedCompleter<@Nullable Void> {
            private final Panel panel;
            private final Range rows, cols;

            Update(@Nullable Update parent, Panel panel, Range rows, Range cols) {
                super(parent);
                this.panel = panel;
                this.rows = rows;
                this.cols = cols;
            }

            @Override
            public void compute() {
                int nc = blocking.nc();
                if (cols.size() > nc) { // Columns first, so that few workers have to pack the same block of B.
                    split(rows, cols.share(0, 2, nc), rows, cols.share(1, 2, nc));
                } else if (rows.size() > STRIP_ROWS) {
                    split(rows.share(0, 2, STRIP_ROWS), cols, rows.share(1, 2, STRIP_ROWS), cols);
                } else {
                    workers.computeIfAbsent(Thread.currentThread(), _ -> new Worker())
                            .multiply(panel, rows, cols);
                    tryComplete();
                }
            }

            private void split(Range nearRows, Range nearCols, Range farRows, Range farCols) {
                setPendingCount(1); // The half that ends second completes this task.
                var _ = new Update(this, panel, farRows, farCols).fork();
                new Update(this, panel, nearRows, nearCols).compute();
            }
        }

        /** What all the tasks of one packed panel of A have in common. */
        private record Panel(Source b, Sink c, Range depth, AtomicTwoSmallest search) {}

        /** One thread's buffers. They outlive a task, because the next task is likely to need the same block of B. */
        private final class Worker {
            private final PackedB packedB = new PackedB(blocking);
            private final float[] sums = blocking.newSums();
            private @Nullable Panel packedPanel;
            private int packedCol;

            @SuppressWarnings("ReferenceEquality") // An equal panel of a later product may hold other values.
            void multiply(Panel panel, Range strip, Range cols) {
                if (panel != packedPanel || cols.start() != packedCol) {
                    packedB.pack(panel.b, panel.depth, cols);
                    packedPanel = panel;
                    packedCol = cols.start();
                }
                for (int j = 0; j < cols.size(); j += NR) {
                    MicroKernel.multiply(packedA, strip, packedB, j, sums);
                }
                TwoSmallest own = new TwoSmallest();
                panel.c.update(sums, strip, cols, panel.depth, own);
                panel.search.merge(own);
            }
        }

        @Override
        public void close() {
            pool.close();
            packedA.close();
            workers.values().forEach(worker -> worker.packedB.close());
        }
    }
}
