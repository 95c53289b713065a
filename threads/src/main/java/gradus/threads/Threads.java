package gradus.threads;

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
import gradus.simd.gemm.Costs;
import gradus.simd.gemm.Gemm;
import gradus.simd.gemm.GemmJob;
import gradus.simd.gemm.PackedA;
import gradus.simd.gemm.Range;
import gradus.simd.gemm.Sink;
import gradus.simd.gemm.Source;
import gradus.simd.gemm.StripWorker;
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
 * {@link TaskCounters}. Each packs the block of B that its strips need, searches the cells that it has just finished,
 * and merges its two smallest without a lock. A cell gets its panels in the same order whoever computes them, so the
 * bits do not depend on timing.
 *
 * <p>Many threads leave A where it lies: see {@link Blocking#paysToPackA}. A narrow or small product has too little work
 * between barriers, and goes to {@link NarrowJob}.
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
        int threads = settings.threads();
        return NarrowPlan.suits(shape, threads)
                ? new NarrowJob(shape, NarrowPlan.of(shape, threads))
                : new GemmJob(shape, gemm(shape.m(), shape.n(), shape.k(), threads, Blocking.paysToPackA(threads)));
    }

    /** This rung's loops, tuned for m×n×k products and correct for any, on no more threads than those can use. */
    public static Gemm gemm(int m, int n, int k, int threads, boolean packsA) {
        int useful = Blocking.usefulWorkers(m, n, threads);
        return new Loops(Blocking.of(m, n, k, useful, packsA), useful);
    }

    private static final class Loops implements Gemm {
        private final Blocking blocking;
        private final PackedA packedA;
        private final List<StripWorker> workers; // One for each thread. All else is shared.
        private final TaskCounters tasks;
        private final Team team;

        Loops(Blocking blocking, int threads) {
            this.blocking = blocking;
            packedA = new PackedA(blocking);
            workers = Stream.generate(() -> new StripWorker(blocking))
                    .limit(threads)
                    .toList();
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
                        if (blocking.packsA()) {
                            packedA.pack(a, rows.share(thread, team.size(), 1), depth);
                        }
                        if (thread == 0) {
                            tasks.deal(rows.pieces(STRIP_ROWS) * n.pieces(blocking.nc()));
                        }
                        team.barrier(); // Nobody starts until the panel is packed and the tasks are dealt.
                        doTasks(thread, a, b, c, rows, depth, own);
                        team.barrier(); // Nobody begins the next panel until everybody has finished this one.
                    }
                }
                shared.merge(own); // Compare-and-set once for each thread, not once for each cell.
            });
            return shared.result();
        }

        /** No two tasks write the same cell of C. Neighbouring tasks have the same block of B, which stays in L2. */
        private void doTasks(int thread, Source a, Source b, Sink c, Range rows, Range depth, TwoSmallest search) {
            StripWorker worker = workers.get(thread);
            worker.startPanel();
            int strips = rows.pieces(STRIP_ROWS);
            for (int task = tasks.claim(thread); task != TaskCounters.NONE; task = tasks.claim(thread)) {
                Range strip = rows.piece(task % strips, STRIP_ROWS);
                Range cols = Range.upTo(b.cols()).piece(task / strips, blocking.nc());
                worker.multiply(a, packedA, b, c, strip, cols, depth, search);
            }
        }

        @Override
        public String describe() {
            return blocking.describe();
        }

        @Override
        public void close() {
            team.close();
            packedA.close();
            workers.forEach(StripWorker::close);
        }
    }

    @Override
    public void warmUp(Settings settings) {
        StripWorker.warmUp(Blocking.paysToPackA(settings.threads()));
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
        Blocking blocking =
                Blocking.of(shape.m(), shape.n(), shape.k(), threads, Blocking.paysToPackA(settings.threads()));
        double barriers = 2.0 * Math.ceilDiv(shape.k(), blocking.kc());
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
