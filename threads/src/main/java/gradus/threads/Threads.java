package gradus.threads;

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
import gradus.simd.gemm.Costs;
import gradus.simd.gemm.Gemm;
import gradus.simd.gemm.GemmJob;
import gradus.simd.gemm.MicroKernel;
import gradus.simd.gemm.PackedA;
import gradus.simd.gemm.PackedB;
import gradus.simd.gemm.Range;
import gradus.simd.gemm.Sink;
import gradus.simd.gemm.Source;
import gradus.threads.team.TaskCounters;
import gradus.threads.team.Team;
import java.util.List;
import java.util.OptionalDouble;
import java.util.stream.Stream;

/**
 * Runs the loops of {@code simd-packed} on a {@link Team} of platform threads, in the manner of Pthreads: every thread
 * runs the same method, and its number decides which part is its own.
 *
 * <p>Removes: the single core. The threads pack A and B together, meet at a barrier, and claim strips of C from
 * {@link TaskCounters}. Each searches the cells that it has just finished, and merges its two smallest without a lock.
 * A cell gets its panels in the same order whoever computes them, so the bits do not depend on timing.
 *
 * <p>A narrow or small product has too little work between barriers, and goes to {@link NarrowJob}.
 *
 * <p>Next bottleneck: the programmer. Barriers, counters and failures are all handled by hand.
 *
 * <p>{@code ./gradus bench matmul --variants simd-packed,threads,openblas --sizes 2048}
 */
public final class Threads implements VectorVariant {

    @Override
    public Rung rung() {
        return new Rung("threads", Tier.MULTICORE, 10, "share the work with threads, barriers and atomics");
    }

    @Override
    public MatmulJob prepare(Shape shape, Settings settings) {
        return NarrowPlan.suits(shape, settings.threads())
                ? new NarrowJob(shape, NarrowPlan.of(shape, settings.threads()))
                : new GemmJob(shape, gemm(shape.m(), shape.n(), shape.k(), settings.threads()));
    }

    /** This rung's loops, tuned for m×n×k products and correct for any, on no more threads than those can use. */
    public static Gemm gemm(int m, int n, int k, int threads) {
        int useful = Blocking.usefulWorkers(m, n, threads);
        return new Loops(Blocking.of(m, n, k, useful), useful);
    }

    private static final class Loops implements Gemm {
        private final Blocking blocking;
        private final PackedA packedA;
        private final PackedB packedB;
        private final List<float[]> sums; // One for each thread. All else is shared.
        private final TaskCounters tasks;
        private final Team team;

        Loops(Blocking blocking, int threads) {
            this.blocking = blocking;
            packedA = new PackedA(blocking);
            packedB = new PackedB(blocking);
            sums = Stream.generate(blocking::newSums).limit(threads).toList();
            tasks = new TaskCounters(threads);
            team = new Team(threads);
        }

        @Override
        public TwoSmallest multiply(Source a, Source b, Sink c) {
            Range m = Range.upTo(a.rows()), n = Range.upTo(b.cols()), k = Range.upTo(a.cols());
            AtomicTwoSmallest shared = new AtomicTwoSmallest();
            team.run(thread -> {
                TwoSmallest own = new TwoSmallest();
                for (Range rows : m.cut(blocking.mc())) {
                    for (Range depth : k.cut(blocking.kc())) {
                        packedA.pack(a, rows.share(thread, team.size(), 1), depth);
                        for (Range block : n.cut(blocking.nc())) {
                            packedB.pack(b, depth, block.share(thread, team.size(), NR));
                            if (thread == 0) {
                                tasks.deal(rows.pieces(STRIP_ROWS) * block.pieces(blocking.taskCols()));
                            }
                            team.barrier(); // Nobody reads the buffers until everybody has packed their share.
                            doTasks(thread, rows, block, depth, c, own);
                            team.barrier(); // Nobody packs again until everybody has finished reading.
                        }
                    }
                }
                shared.merge(own); // Compare-and-set once for each thread, not once for each cell.
            });
            return shared.result();
        }

        /** No two tasks write the same cell of C. Neighbouring tasks have the same columns, which stay in L2. */
        private void doTasks(int thread, Range rows, Range block, Range depth, Sink c, TwoSmallest search) {
            int strips = rows.pieces(STRIP_ROWS);
            for (int task = tasks.claim(thread); task != TaskCounters.NONE; task = tasks.claim(thread)) {
                Range strip = rows.piece(task % strips, STRIP_ROWS);
                Range cols = block.piece(task / strips, blocking.taskCols());
                for (int j = 0; j < cols.size(); j += NR) {
                    MicroKernel.multiply(packedA, packedB, strip, cols, depth, j, sums.get(thread));
                }
                c.update(sums.get(thread), strip, cols, depth, search);
            }
        }

        @Override
        public void close() {
            team.close();
            packedA.close();
            packedB.close();
        }
    }

    @Override
    public void warmUp(Shape shape, Settings settings) {
        if (NarrowPlan.suits(shape, settings.threads())) {
            NarrowJob.warmUp(NarrowPlan.of(shape, 1));
        } else {
            warmUp(settings);
        }
    }

    @Override
    public OptionalDouble estimateSeconds(Shape shape, Settings settings) {
        if (NarrowPlan.suits(shape, settings.threads())) {
            return Costs.unlessEmulated(NarrowPlan.of(shape, settings.threads()).seconds(shape));
        }
        int threads = Blocking.usefulWorkers(shape.m(), shape.n(), settings.threads());
        double barriers = 2.0 * Math.ceilDiv(shape.k(), Blocking.MAX_KC);
        return Costs.unlessEmulated(
                Costs.crowded(Costs.packed(shape) / threads, threads) + barriers * Team.phaseSeconds(threads));
    }

    @Override
    public double startSeconds(Shape shape, Settings settings) {
        int threads = NarrowPlan.suits(shape, settings.threads())
                ? NarrowPlan.of(shape, settings.threads()).threads()
                : settings.threads();
        return Team.startSeconds(threads) + Costs.buffers(shape);
    }
}
