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
 * <p>Removes: the single core. The threads pack a panel of A together, meet at a barrier, and claim strips of C from
 * {@link TaskCounters}. Each searches the cells that it has just finished, and merges its two smallest without a lock.
 * A cell gets its panels in the same order whoever computes them, so the bits do not depend on timing.
 *
 * <p>A product with few rows or columns has too little work between barriers, and goes to {@link ThinJob}.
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
        return ThinJob.suits(shape)
                ? new ThinJob(shape, settings.threads())
                : new GemmJob(shape, gemm(shape.m(), shape.n(), shape.k(), settings.threads()));
    }

    /** This rung's loops, tuned for m×n×k products and correct for any, on no more threads than those can use. */
    public static Gemm gemm(int m, int n, int k, int threads) {
        int useful = Blocking.usefulWorkers(m, n, threads);
        return new Loops(Blocking.of(m, n, k, useful), useful);
    }

    private static final class Loops implements Gemm {
        // All threads share these.
        private final Blocking blocking;
        private final PackedA packedA;
        private final TaskCounters tasks;
        private final Team team;

        // Each thread has one of these to itself.
        private final List<PackedB> packedBs;
        private final List<float[]> sums;

        Loops(Blocking blocking, int threads) {
            this.blocking = blocking;
            packedA = new PackedA(blocking);
            packedBs =
                    Stream.generate(() -> new PackedB(blocking)).limit(threads).toList();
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
                        if (thread == 0) {
                            tasks.deal(rows.pieces(STRIP_ROWS) * n.pieces(blocking.nc()));
                        }
                        team.barrier(); // Nobody reads the panel until everybody has packed their share.
                        doTasks(thread, b, c, rows, depth, own);
                        team.barrier(); // Nobody packs the next panel until everybody has finished with this one.
                    }
                }
                shared.merge(own); // Compare-and-set once for each thread, not once for each cell.
            });
            return shared.result();
        }

        /** A task is one strip of A times one block of B. No two tasks of a panel write the same cell of C. */
        private void doTasks(int thread, Source b, Sink c, Range rows, Range depth, TwoSmallest search) {
            PackedB packedB = packedBs.get(thread);
            int strips = rows.pieces(STRIP_ROWS), packedBlock = -1;
            for (int task = tasks.claim(thread); task != TaskCounters.NONE; task = tasks.claim(thread)) {
                int block = task / strips;
                Range cols = Range.upTo(b.cols()).piece(block, blocking.nc());
                Range strip = rows.piece(task % strips, STRIP_ROWS);
                if (block != packedBlock) { // Seldom: neighbouring tasks share their block.
                    packedB.pack(b, depth, cols);
                    packedBlock = block;
                }
                for (int j = 0; j < cols.size(); j += NR) {
                    MicroKernel.multiply(packedA, strip, packedB, j, sums.get(thread));
                }
                c.update(sums.get(thread), strip, cols, depth, search);
            }
        }

        @Override
        public void close() {
            team.close();
            packedA.close();
            packedBs.forEach(PackedB::close);
        }
    }

    @Override
    public OptionalDouble estimateSeconds(Shape shape, Settings settings) {
        if (ThinJob.suits(shape)) {
            return Costs.unlessEmulated(ThinJob.seconds(shape, settings.threads()));
        }
        int threads = Blocking.usefulWorkers(shape.m(), shape.n(), settings.threads());
        double barriers = 2.0 * Math.ceilDiv(shape.k(), Blocking.MAX_KC);
        return Costs.unlessEmulated(
                Costs.crowded(Costs.packed(shape) / threads, threads) + barriers * Team.phaseSeconds(threads));
    }
}
