package gradus.threads.team;

import gradus.core.RunFailedException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Phaser;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.IntConsumer;
import org.jspecify.annotations.Nullable;

/**
 * Platform threads that all run the same work, and can wait for each other at a {@link #barrier}. They stay alive from one
 * {@link #run} to the next. The caller is worker 0, so a team of one starts no thread.
 */
public final class Team implements AutoCloseable {
    /** Waking a sleeping thread takes tens of microseconds, and most waits at a barrier are over sooner than this. */
    private static final long SPIN_NANOS = 500_000;

    /** The system may have put the awaited thread on this very core, so after this long the spin offers it a turn. */
    private static final long YIELD_NANOS = 10_000;

    private final int size;
    private final long spinNanos;
    private final Phaser startAndEnd;
    private final List<Thread> threads = new ArrayList<>();
    private final AtomicReference<@Nullable RunFailedException> failure = new AtomicReference<>();

    // Not volatile: they are written before the start and read after it, and the phaser orders the two.
    private IntConsumer work = _ -> {};
    private Phaser barrier;

    public Team(int size) {
        this.size = size;
        // With more threads than cores, a spinning thread would hold up the one that it waits for.
        spinNanos = size <= Runtime.getRuntime().availableProcessors() ? SPIN_NANOS : 0;
        startAndEnd = new Phaser(size);
        barrier = new Phaser(size);
        try {
            for (int number = 1; number < size; number++) {
                int worker = number;
                threads.add(Thread.ofPlatform()
                        .daemon()
                        .name("gradus-worker-" + worker)
                        .start(() -> serve(worker)));
            }
        } catch (OutOfMemoryError e) {
            close();
            throw new RunFailedException("The system would not start " + size + " threads. Ask for fewer.", e);
        }
    }

    /** Roughly what a phase costs an awake team, in barriers and in cache lines that change hands. */
    public static double phaseSeconds(int size) {
        return size == 1 ? 0.1e-6 : 2e-6 + size * 1e-6;
    }

    public int size() {
        return size;
    }

    /** Runs {@code work} on every worker, with the worker's number, and returns when all have finished. */
    public void run(IntConsumer work) {
        this.work = work;
        if (!meet(startAndEnd)) {
            throw new IllegalStateException("the team is closed");
        }
        attempt(0);
        meet(startAndEnd);
        RunFailedException failed = failure.getAndSet(null);
        if (failed != null) {
            barrier = new Phaser(size);
            throw failed;
        }
    }

    /** Waits until every worker has called it. What any of them wrote before it, all can read after it. */
    public void barrier() {
        if (!meet(barrier)) {
            throw new IllegalStateException("another worker has failed");
        }
    }

    /** Ends the threads and waits for them. */
    @Override
    public void close() {
        startAndEnd.forceTermination();
        try {
            for (Thread thread : threads) {
                thread.join();
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt(); // The threads end all the same.
        }
    }

    private void serve(int worker) {
        while (meet(startAndEnd)) {
            attempt(worker);
            meet(startAndEnd);
        }
    }

    /** A worker that throws breaks the barrier, or the others would wait there for ever. */
    private void attempt(int worker) {
        try {
            work.accept(worker);
        } catch (RuntimeException | Error e) {
            failure.compareAndSet(null, new RunFailedException("Worker " + worker + " failed: " + e, e));
            barrier.forceTermination();
        }
    }

    /** Waits for the whole team, spinning first and sleeping later. False once the phaser is terminated. */
    @SuppressWarnings("ThreadPriorityCheck") // The yield only saves time; nothing depends on it.
    private boolean meet(Phaser phaser) {
        int round = phaser.arrive();
        if (round >= 0 && phaser.getPhase() == round) {
            long start = System.nanoTime();
            for (long waited = 0;
                    phaser.getPhase() == round && waited < spinNanos;
                    waited = System.nanoTime() - start) {
                if (waited < YIELD_NANOS) {
                    Thread.onSpinWait();
                } else {
                    Thread.yield();
                }
            }
        }
        return phaser.awaitAdvance(round) >= 0;
    }
}
