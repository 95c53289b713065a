package gradus.forkjoin;

import static java.util.concurrent.ForkJoinPool.defaultForkJoinWorkerThreadFactory;
import static java.util.concurrent.TimeUnit.MINUTES;

import gradus.core.RunFailedException;
import java.util.concurrent.ForkJoinPool;
import java.util.concurrent.ForkJoinTask;

/** A fork/join pool of a fixed size, which reports a failed task as a {@link RunFailedException}. */
final class TaskPool implements AutoCloseable {
    private final ForkJoinPool pool;

    TaskPool(int size) {
        // Left to itself, a pool starts a spare thread whenever one waits in a join. This one stays at its size.
        pool = new ForkJoinPool(
                size, defaultForkJoinWorkerThreadFactory, null, false, size, size, 1, _ -> true, 1, MINUTES);
    }

    /** Runs {@code work} in the pool, where it may fork, and waits. If a task throws, it fails once all have ended. */
    void run(Runnable work) {
        ForkJoinTask<?> root = pool.submit(work);
        root.quietlyJoin();
        Throwable failure = root.getException();
        if (failure != null) {
            pool.awaitQuiescence(1, MINUTES);
            throw new RunFailedException("A task failed: " + failure, failure);
        }
    }

    @Override
    public void close() {
        pool.close();
    }
}
