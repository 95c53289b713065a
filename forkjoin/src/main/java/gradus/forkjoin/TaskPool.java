package gradus.forkjoin;

import static java.util.concurrent.ForkJoinPool.defaultForkJoinWorkerThreadFactory;
import static java.util.concurrent.TimeUnit.MINUTES;

import gradus.core.RunFailedException;
import gradus.platform.Backoff;
import java.util.concurrent.CountedCompleter;
import java.util.concurrent.ForkJoinPool;
import java.util.concurrent.ForkJoinTask;
import java.util.concurrent.RecursiveAction;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.BooleanSupplier;

/**
 * A fork/join pool of a fixed size whose workers stay awake between trees of tasks, as OpenMP's do.
 *
 * <p>Java's workers sleep as soon as they find no task, and are woken one by one as tasks are forked. On 16 cores that
 * took a quarter of a product of size 1024. Here a worker looks for tasks for a millisecond before it sleeps.
 */
final class TaskPool implements AutoCloseable {
    private static final long SPIN_NANOS = 1_000_000;
    private static final int CORES = Runtime.getRuntime().availableProcessors();

    private final ForkJoinPool pool;

    /** The {@link KeepAwake} tasks that have not ended, and those of them that have not begun. */
    private final AtomicInteger awake = new AtomicInteger(), waking = new AtomicInteger();

    TaskPool(int size) {
        // Left to itself, a pool starts a spare thread whenever one waits in a join. This one stays at its size.
        pool = new ForkJoinPool(
                size, defaultForkJoinWorkerThreadFactory, null, false, size, size, 1, _ -> true, 1, MINUTES);
    }

    /** Runs {@code work} in the pool, where it may fork, and waits. If a task throws, it fails once all have ended. */
    void run(Runnable work) {
        int asleep = maySpin(pool) ? pool.getParallelism() - awake.get() : 0;
        awake.addAndGet(asleep);
        waking.addAndGet(asleep);
        for (int worker = 0; worker < asleep; worker++) {
            pool.execute(new KeepAwake());
        }
        ForkJoinTask<?> root = pool.submit(work);
        root.quietlyJoin();
        Throwable failure = root.getException();
        if (failure != null) {
            // Not awaitQuiescence: this thread would help, and fork into the common pool.
            Backoff.spinUntil(pool::isQuiescent, MINUTES.toNanos(1));
            throw new RunFailedException("A task failed: " + failure, failure);
        }
    }

    /** As {@link ForkJoinTask#invoke}, but the calling worker stays awake while others finish the tree. */
    static void invoke(ForkJoinTask<?> tree) {
        KeepAwake.execute(tree); // Not forked: this worker then starts on the same columns in every tree.
        if (maySpin(ForkJoinTask.getPool())) {
            KeepAwake.stealUntil(tree::isDone);
        }
        tree.join();
    }

    @Override
    public void close() {
        pool.close();
    }

    /** With more threads than cores, a spinning worker would hold up one that has work. */
    private static boolean maySpin(ForkJoinPool pool) {
        return pool.getParallelism() <= CORES;
    }

    private final class KeepAwake extends RecursiveAction {
        @Override
        protected void compute() {
            waking.decrementAndGet();
            Backoff.spinUntil(() -> waking.get() == 0, SPIN_NANOS); // Or this worker would steal the others' KeepAwake.
            stealUntil(pool::isShutdown);
            awake.decrementAndGet();
        }

        /** Does any task of the pool until {@code done} holds, or until there has been none for a while. */
        static void stealUntil(BooleanSupplier done) {
            Backoff backoff = Backoff.awake();
            for (long idle = 0; idle < SPIN_NANOS && !done.getAsBoolean(); ) {
                ForkJoinTask<?> task = pollTask();
                if (task == null) {
                    idle = backoff.pauseUninterruptibly();
                } else {
                    execute(task);
                    backoff.reset();
                    idle = 0;
                }
            }
        }

        /** Invoking a completer would wait for its whole tree, and sleep there. */
        static void execute(ForkJoinTask<?> task) {
            try {
                if (task instanceof CountedCompleter<?> completer) {
                    completer.compute();
                } else {
                    task.quietlyInvoke();
                }
            } catch (RuntimeException | Error e) {
                task.completeExceptionally(e);
            }
        }
    }
}
