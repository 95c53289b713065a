package gradus.core.ep.layer;

import gradus.core.Words;
import gradus.core.ep.Arrivals;
import gradus.core.ep.Batch;
import gradus.core.ep.EpJob;
import gradus.core.ep.EpOptions;
import gradus.core.ep.EpShape;
import gradus.core.ep.Rows;
import java.lang.foreign.Arena;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Holds a job to its life cycle: a batch that fits, and then the steps in their order. */
public abstract class SteppedJob implements EpJob {
    protected final EpShape shape;
    protected final EpOptions options;
    private List<Rows> out = List.of();
    private @Nullable Step last;
    private @Nullable Arena shown;
    private boolean closed;

    protected SteppedJob(EpShape shape, EpOptions options) {
        this.shape = shape;
        this.options = options;
    }

    /** Puts each rank's tokens and routing where that rank runs. */
    protected abstract void upload(Batch batch, List<Rows> out);

    /** Takes one step on every rank, and returns its seconds. */
    protected abstract double take(Step step);

    protected abstract Arrivals arrivals(int rank);

    /** Brings the sums into the output, if they are not there already. */
    protected void download(List<Rows> out) {}

    /** Frees threads, processes and memory. It is called once. */
    protected abstract void release();

    @Override
    public final void load(Batch batch, List<Rows> out) {
        batch.requireFits(shape, options.mode(), out);
        this.out = List.copyOf(out);
        last = null;
        upload(batch, this.out);
    }

    @Override
    public final double dispatch() {
        requireLoaded();
        return advance(Step.DISPATCH);
    }

    @Override
    public final Arrivals received(int rank) {
        requireLast(Step.DISPATCH, "received");
        return arrivals(Objects.checkIndex(rank, shape.ranks()));
    }

    @Override
    public final double runExperts() {
        requireLast(Step.DISPATCH, "runExperts");
        return advance(Step.EXPERTS);
    }

    @Override
    public final double combine() {
        requireLast(Step.EXPERTS, "combine");
        return advance(Step.COMBINE);
    }

    @Override
    public final void fetch() {
        requireLoaded();
        download(out);
    }

    @Override
    public final void close() {
        if (!closed) {
            closed = true;
            freeShown();
            release();
        }
    }

    /** For a job that must copy a rank's arrivals to show them. The memory of the last copy is freed. */
    @SuppressWarnings("MustBeClosedChecker") // The job owns the arena.
    protected final Arena arenaForArrivals() {
        freeShown();
        shown = Arena.ofShared();
        return shown;
    }

    private void freeShown() {
        if (shown != null) {
            shown.close();
            shown = null;
        }
    }

    private void requireLoaded() {
        if (out.isEmpty()) {
            throw new IllegalStateException("load comes first");
        }
    }

    private double advance(Step step) {
        last = null;
        double seconds = take(step);
        last = step;
        return seconds;
    }

    protected final void requireLast(Step step, String call) {
        if (last != step) {
            throw new IllegalStateException(call + " comes straight after " + Words.of(step));
        }
    }
}
