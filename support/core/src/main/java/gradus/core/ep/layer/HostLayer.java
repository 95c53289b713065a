package gradus.core.ep.layer;

import gradus.core.ep.Arrivals;
import gradus.core.ep.Batch;
import gradus.core.ep.EpOptions;
import gradus.core.ep.EpOptions.Mode;
import gradus.core.ep.EpShape;
import gradus.core.ep.LayerMemory;
import gradus.core.ep.Placement;
import gradus.core.ep.RowFormat;
import gradus.core.ep.RowKernels;
import gradus.core.ep.Rows;
import gradus.core.matmul.MatmulVariant;
import java.lang.foreign.Arena;
import java.util.List;
import java.util.stream.IntStream;

/** A job that sees all the ranks' memory at once, so that no rank need send anything: the rows only have to move. */
public abstract class HostLayer extends SteppedJob {
    protected final Placement placement;
    protected final boolean lowLatency;
    protected final RowKernels kernels;
    protected final Experts experts;
    private final Arena arena;
    private final List<Inbox> inboxes;

    @SuppressWarnings("MustBeClosedChecker") // The job owns the arena.
    protected HostLayer(EpShape shape, EpOptions options, RowKernels kernels, MatmulVariant matmul) {
        super(shape, options);
        this.kernels = kernels;
        placement = shape.placement();
        lowLatency = options.mode() == Mode.LOW_LATENCY;
        arena = Arena.ofShared();
        experts = new Experts(shape, options, kernels, matmul, arena);
        inboxes = IntStream.range(0, shape.ranks())
                .parallel()
                .mapToObj(rank -> new Inbox(rank, shape, options, arena))
                .toList();
    }

    public static long memoryBytes(EpShape shape, EpOptions options, int threads) {
        long rows = (long) shape.ranks() * shape.maxRows();
        double cast = options.format() == RowFormat.BF16
                ? 0
                : (double) rows * options.format().pitch(shape.hidden());
        return (long)
                (cast + LayerMemory.rowBytes(rows + threads * Experts.scratchRows(shape, options), shape.hidden()));
    }

    /** Dispatch: fills, labels and counts every inbox. */
    protected abstract void scatter();

    /** Combine: sums the inboxes' results into the output. */
    protected abstract void gather();

    protected void compute() {
        for (int rank = 0; rank < shape.ranks(); rank++) {
            Arrivals received = arrivals(rank);
            experts.run(rank, received, 0, received.rows().count(), inbox(rank).results());
        }
    }

    protected final Inbox inbox(int rank) {
        return inboxes.get(rank);
    }

    /** For one thread, until the job is closed. */
    protected final ResultSum newSum() {
        return new ResultSum(shape, options, kernels, arena);
    }

    @Override
    protected final Arrivals arrivals(int rank) {
        return inbox(rank).arrivals();
    }

    @Override
    protected double take(Step step) {
        long start = System.nanoTime();
        switch (step) {
            case DISPATCH -> scatter();
            case EXPERTS -> compute();
            case COMBINE -> gather();
        }
        return Math.max(1, System.nanoTime() - start) / 1e9;
    }

    @Override
    protected void upload(Batch batch, List<Rows> out) {}

    @Override
    protected void release() {
        if (arena.scope().isAlive()) {
            arena.close();
        }
    }
}
