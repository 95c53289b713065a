package gradus.threads;

import static gradus.simd.gemm.Blocking.STRIP_ROWS;
import static gradus.simd.gemm.Blocking.SUMS_STRIDE;
import static gradus.simd.gemm.Lanes.LANES;
import static gradus.simd.gemm.MicroKernel.MR;

import gradus.core.matmul.AtomicTwoSmallest;
import gradus.core.matmul.HostJob;
import gradus.core.matmul.Minima;
import gradus.core.matmul.Shape;
import gradus.core.matmul.TwoSmallest;
import gradus.simd.gemm.Block;
import gradus.simd.gemm.FloatRuns;
import gradus.simd.gemm.InPlaceKernel;
import gradus.simd.gemm.Output;
import gradus.simd.gemm.PackedB;
import gradus.simd.gemm.Range;
import gradus.simd.gemm.ScaledRows;
import gradus.simd.gemm.VectorSearch;
import gradus.simd.gemm.WarmUp;
import gradus.threads.team.TaskCounters;
import gradus.threads.team.Team;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * How {@code threads} does a narrow or small product. A packed panel of A would be used too seldom to repay the copy
 * and its two barriers, so A is read where it lies, and the threads share nothing. A task is a rectangle of C. If C is
 * too small to share out, k is cut into slices too, and their partial sums are added at the end.
 */
final class NarrowJob extends HostJob {
    private final NarrowPlan plan;
    private final Range m, n, k;
    private final List<Worker> workers;

    /** One C for each slice of k, unless there is only one slice. */
    private final float[][] partialSums;

    private final TaskCounters tasks;
    private final Team team;

    NarrowJob(Shape shape, NarrowPlan plan) {
        super(shape);
        this.plan = plan;
        m = Range.upTo(shape.m());
        n = Range.upTo(shape.n());
        k = Range.upTo(shape.k());
        workers = Stream.generate(Worker::new).limit(plan.threads()).toList();
        partialSums = new float[plan.slices() > 1 ? plan.slices() : 0][shape.m() * shape.n()];
        tasks = new TaskCounters(plan.threads());
        team = new Team(plan.threads());
    }

    @Override
    protected Minima compute(float[] a, float[] b, float[] c) {
        Block left = Block.of(a, m.size(), k.size()), right = Block.of(b, k.size(), n.size());
        List<Output> outputs = IntStream.range(0, plan.slices())
                .mapToObj(number -> output(number, c))
                .toList();
        AtomicTwoSmallest shared = new AtomicTwoSmallest();
        tasks.deal(plan.slices() * n.pieces(plan.nc()) * m.pieces(plan.mc()));
        team.run(thread -> {
            TwoSmallest own = workers.get(thread).doTasks(thread, left, right, outputs);
            if (plan.slices() > 1) {
                team.barrier();
                // A partial sum is no cell of C, so the minima found so far are dropped.
                own = addSlices(Range.upTo(c.length).share(thread, team.size(), LANES), c);
            }
            shared.merge(own);
        });
        return shared.minima(n.size());
    }

    private Range slice(int number) {
        return k.share(number, plan.slices(), plan.kc());
    }

    /** Where one slice's products go. It counts its terms from the start of the slice. */
    private Output output(int number, float[] c) {
        Block block = Block.of(plan.slices() > 1 ? partialSums[number] : c, m.size(), n.size());
        return new Output(block, slice(number).size(), plan.kc())
                .from(-slice(number).start());
    }

    /** Adds them in a fixed order, so that the bits do not depend on who finished first. */
    private TwoSmallest addSlices(Range cells, float[] c) {
        TwoSmallest search = new TwoSmallest();
        for (Range run : cells.cut(SUMS_STRIDE)) { // Short enough to stay in L1.
            System.arraycopy(partialSums[0], run.start(), c, run.start(), run.size());
            for (int slice = 1; slice < partialSums.length; slice++) {
                FloatRuns.addScaled(1, partialSums[slice], run.start(), c, run.start(), run.size());
            }
            VectorSearch.offer(c, run.start(), run.size(), run.start(), search);
        }
        return search;
    }

    /** One thread's buffers and loops. */
    private final class Worker {
        private final InPlaceKernel kernel = plan.kernel();
        private final PackedB packedB = new PackedB(plan.packsB() ? plan.kc() : 1, plan.nc(), kernel.cols());
        private final float[] sums = new float[Math.min(STRIP_ROWS, plan.mc()) * SUMS_STRIDE];

        TwoSmallest doTasks(int thread, Block a, Block b, List<Output> outputs) {
            TwoSmallest search = new TwoSmallest();
            int groups = m.pieces(plan.mc()), blocks = n.pieces(plan.nc()), packedTask = -1;
            for (int task = tasks.claim(thread); task != TaskCounters.NONE; task = tasks.claim(thread)) {
                Range rows = m.piece(task % groups, plan.mc()), cols = n.piece(task / groups % blocks, plan.nc());
                int number = task / groups / blocks;
                Range slice = slice(number);
                // Neighbouring tasks differ only in their rows, and can share a block that is one panel deep.
                boolean isPacked = packedTask == task / groups && slice.size() <= plan.kc();
                packedTask = task / groups;
                for (Range depth : slice.cut(plan.kc())) {
                    if (plan.packsB() && !isPacked) {
                        packedB.packBlock(b, depth, cols);
                    }
                    for (Range strip : rows.cut(STRIP_ROWS)) {
                        multiply(a, b, strip, cols, depth);
                        outputs.get(number).update(sums, strip, cols, depth, search);
                    }
                }
            }
            return search;
        }

        private void multiply(Block a, Block b, Range strip, Range cols, Range depth) {
            int done = plan.packsB() ? kernel.wholeSteps(depth.size()) : 0;
            if (done > 0) {
                for (int j = 0; j < cols.size(); j += kernel.cols()) {
                    kernel.multiply(a, packedB, strip, depth, j, sums);
                }
            } else {
                Arrays.fill(sums, 0, strip.size() * SUMS_STRIDE, 0);
            }
            if (done < depth.size()) { // What the kernel left, or with very few rows everything.
                ScaledRows.add(a, b, strip, cols, new Range(depth.start() + done, depth.size() - done), sums);
            }
        }
    }

    /** Compiles a plan's kernel. Several blocks and panels, with ragged edges, take every branch that real input will. */
    static void warmUp(NarrowPlan real) {
        int width = real.kernel().cols();
        Shape toy = new Shape(MR + 1, 2 * width + (width > 1 ? LANES + 1 : 1), 4 * LANES + 3);
        NarrowPlan plan = new NarrowPlan(real.kernel(), real.packsB(), 1, 2 * MR, 2 * width, 2 * LANES + 2, 1);
        WarmUp.untilCompiled(toy, new NarrowJob(toy, plan));
    }

    @Override
    public Optional<String> detail() {
        return Optional.of(LANES + " lanes, " + plan.method());
    }

    @Override
    protected void doClose() {
        team.close();
        workers.forEach(worker -> worker.packedB.close());
    }
}
