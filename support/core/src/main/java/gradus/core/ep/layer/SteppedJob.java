package gradus.core.ep.layer;

import gradus.core.Words;
import gradus.core.ep.Arrivals;
import gradus.core.ep.Batch;
import gradus.core.ep.EpJob;
import gradus.core.ep.EpOptions;
import gradus.core.ep.EpShape;
import gradus.core.ep.Rows;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Holds a job to its life cycle: a batch that fits, and then the steps in their order. */
public abstract class SteppedJob implements EpJob {
    /** The steps of a round. */
    public enum Step {
        DISPATCH,
        EXPERTS,
        COMBINE
    }

    protected final EpShape shape;
    protected final EpOptions options;
    private @Nullable Batch batch;
    private List<Rows> out = List.of();
    private @Nullable Step last;

    protected SteppedJob(EpShape shape, EpOptions options) {
        this.shape = shape;
        this.options = options;
    }

    /** Takes one step on every rank, and returns its seconds. */
    protected abstract double take(Step step);

    protected abstract Arrivals arrivals(int rank);

    protected final Batch batch() {
        if (batch == null) {
            throw new IllegalStateException("load comes first");
        }
        return batch;
    }

    protected final Rows out(int rank) {
        return out.get(rank);
    }

    @Override
    public void load(Batch batch, List<Rows> out) {
        shape.requireFits(batch, options.mode(), out);
        this.batch = batch;
        this.out = List.copyOf(out);
        last = null;
    }

    @Override
    public final double dispatch() {
        var _ = batch();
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
