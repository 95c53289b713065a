package gradus.core.ep.layer;

import gradus.core.ExclusiveUse;
import gradus.core.Words;
import gradus.core.ep.Arrivals;
import gradus.core.ep.Batch;
import gradus.core.ep.EpJob;
import gradus.core.ep.EpOptions;
import gradus.core.ep.EpShape;
import gradus.core.ep.Lease;
import gradus.core.ep.Rows;
import java.lang.foreign.Arena;
import java.util.List;
import java.util.Objects;
import java.util.function.DoubleSupplier;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Holds a job to its life cycle: one thread at a time, a batch that fits, and then the steps in their order. */
public abstract class SteppedJob implements EpJob {
    protected final EpShape shape;
    protected final EpOptions options;
    private final ExclusiveUse use = new ExclusiveUse("job");
    private List<Rows> out = List.of();
    private @Nullable Step last;

    // Of the rows that the caller has been shown since the last dispatch.
    private Lease lease = new Lease();

    @SuppressWarnings("MustBeClosedChecker") // The job owns the arena.
    private Arena shown = Arena.ofShared();

    protected SteppedJob(EpShape shape, EpOptions options) {
        this.shape = shape;
        this.options = options;
    }

    /** Puts each rank's tokens and routing where that rank runs. */
    protected abstract void upload(Batch batch, List<Rows> out);

    /** Takes one step on every rank, and returns its seconds. */
    protected abstract double take(Step step);

    /** Takes all three steps, and returns their seconds. Override it if they go faster together. */
    protected double takeAll() {
        return take(Step.DISPATCH) + take(Step.EXPERTS) + take(Step.COMBINE);
    }

    protected abstract Arrivals arrivals(int rank);

    /** Brings the sums into the output, if they are not there already. */
    protected void download(List<Rows> out) {}

    /** Frees threads, processes and memory. It is called once. */
    protected abstract void release();

    @Override
    public final void run(Batch batch, List<Rows> out) {
        try (var _ = use.enter()) {
            load(batch, out);
            var _ = advance(Step.COMBINE, this::takeAll);
            fetch();
        }
    }

    @Override
    public final void load(Batch batch, List<Rows> out) {
        try (var _ = use.enterOpen()) {
            batch.requireFits(shape, options.mode(), out);
            Batch.requireApart(out);
            use.loading();
            last = null;
            this.out = List.of();
            upload(batch, List.copyOf(out));
            this.out = List.copyOf(out);
        }
    }

    @Override
    public final double dispatch() {
        return after(null, "dispatch", () -> advance(Step.DISPATCH));
    }

    @Override
    public final Arrivals received(int rank) {
        return after(Step.DISPATCH, "received", () -> {
            Arrivals arrivals = arrivals(Objects.checkIndex(rank, shape.ranks()));
            return new Arrivals(arrivals.rows().lent(lease), arrivals.routing());
        });
    }

    @Override
    public final double runExperts() {
        return after(Step.DISPATCH, "runExperts", () -> advance(Step.EXPERTS));
    }

    @Override
    public final double combine() {
        return after(Step.EXPERTS, "combine", () -> advance(Step.COMBINE));
    }

    @Override
    public final void fetch() {
        var _ = after(Step.COMBINE, "fetch", () -> {
            download(out);
            use.fetched();
            return out;
        });
    }

    @Override
    public final void close() {
        use.close(() -> {
            lease.end("their job is closed.");
            shown.close();
            release();
        });
    }

    /**
     * Does the work of a call if no other thread is in the job, and if the last step was {@code before}; null for any.
     */
    protected final <T> T after(@Nullable Step before, String call, Supplier<T> work) {
        try (var _ = use.enterOpen()) {
            use.requireOwnLoad();
            if (out.isEmpty()) {
                throw new IllegalStateException("load comes first");
            } else if (before != null && last != before) {
                throw new IllegalStateException(call + " comes straight after " + Words.of(before));
            }
            return work.get();
        }
    }

    /** For a job that must copy a rank's arrivals to show them. The memory of the last copy is freed. */
    @SuppressWarnings("MustBeClosedChecker") // The job owns the arena.
    protected final Arena arenaForArrivals() {
        shown.close();
        shown = Arena.ofShared();
        return shown;
    }

    private double advance(Step step) {
        return advance(step, () -> take(step));
    }

    private double advance(Step step, DoubleSupplier work) {
        lease.end("their job has taken another step since. Copy rows that must last longer.");
        lease = new Lease();
        last = null;
        double seconds = work.getAsDouble();
        last = step;
        return seconds;
    }
}
