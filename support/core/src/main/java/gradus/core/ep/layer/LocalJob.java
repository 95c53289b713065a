package gradus.core.ep.layer;

import gradus.core.RunFailedException;
import gradus.core.Words;
import gradus.core.ep.Arrivals;
import gradus.core.ep.Batch;
import gradus.core.ep.EpOptions;
import gradus.core.ep.EpShape;
import gradus.core.ep.Rows;
import java.lang.foreign.Arena;
import java.util.ArrayList;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.function.IntFunction;
import java.util.stream.IntStream;

/** A job whose ranks are objects in this JVM. Unless a rung says otherwise, they take each step one after another. */
public abstract class LocalJob<R extends EpRank> extends SteppedJob {
    /** For memory that lasts until the job is closed. */
    @SuppressWarnings("MustBeClosedChecker") // The job owns the arena.
    protected final Arena arena = Arena.ofShared();

    protected final List<R> ranks = new ArrayList<>();
    private final Queue<RunFailedException> failures = new ConcurrentLinkedQueue<>();

    protected LocalJob(EpShape shape, EpOptions options) {
        super(shape, options);
    }

    /** In parallel, since clearing gigabytes of fresh pages takes seconds. */
    protected final void createRanks(IntFunction<R> create) {
        ranks.addAll(
                IntStream.range(0, shape.ranks()).parallel().mapToObj(create).toList());
    }

    /** The work of one step, which {@link #take} times. */
    protected void run(Step step) {
        ranks.forEach(step::takeOn);
    }

    @Override
    protected double take(Step step) {
        long start = System.nanoTime();
        run(step);
        return Math.max(1, System.nanoTime() - start) / 1e9;
    }

    /** For ranks that wait for each other: takes the step on one rank, and closes that rank if the step fails. */
    protected final void attempt(Step step, int rank) {
        try {
            step.takeOn(ranks.get(rank));
        } catch (RuntimeException | Error e) {
            // The cause is noted first: once this rank has left, its peers fail too, for having lost it.
            String message = "Rank " + rank + " failed in phase '" + Words.of(step) + "': " + e;
            failures.add(e instanceof RunFailedException named ? named : new RunFailedException(message, e));
            ranks.get(rank).close();
        }
    }

    /** Throws the failure of the first {@link #attempt} that failed, if any did. */
    protected final void throwFirstFailure() {
        if (!failures.isEmpty()) {
            throw failures.element();
        }
    }

    @Override
    protected final void upload(Batch batch, List<Rows> out) {
        for (int rank = 0; rank < ranks.size(); rank++) {
            ranks.get(rank).load(batch.tokens().get(rank), batch.routings().get(rank), out.get(rank));
        }
    }

    @Override
    protected final Arrivals arrivals(int rank) {
        return ranks.get(rank).arrivals();
    }

    @Override
    protected void release() {
        arena.close();
    }
}
