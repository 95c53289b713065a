package gradus.threads.team;

import gradus.core.RunFailedException;
import gradus.platform.Backoff;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Phaser;
import java.util.concurrent.atomic.AtomicIntegerArray;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.IntConsumer;
import org.jspecify.annotations.Nullable;

/**
 * Platform threads that all run the same work, and can wait for each other at a {@link #barrier}. They stay alive from
 * one {@link #run} to the next. The caller is worker 0, so a team of one starts no thread.
 */
public final class Team implements AutoCloseable {
    private final int size;
    private final List<Thread> threads = new ArrayList<>();
    private final AtomicReference<@Nullable RunFailedException> failure = new AtomicReference<>();

    /** Only the caller arrives at the start, and only the caller waits at the end. */
    private final Barrier start, end;

    // Not volatile: they are written before the start and read after it, and that barrier orders the two.
    private IntConsumer work = _ -> {};
    private Barrier midway;

    public Team(int size) {
        this.size = size;
        start = new Barrier(1, size);
        midway = new Barrier(size, size);
        end = new Barrier(size, size);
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

    /** Roughly what a run or a barrier costs an awake team, in cache lines that change hands. */
    public static double phaseSeconds(int size) {
        return size == 1 ? 0.1e-6 : 2e-6 + size * 0.5e-6;
    }

    /** Roughly what it costs to start a team, wake it for the first time and close it. */
    public static double startSeconds(int size) {
        return (size - 1) * 100e-6;
    }

    public int size() {
        return size;
    }

    /** Runs {@code work} on every worker, with the worker's number, and returns when all have finished. */
    public void run(IntConsumer work) {
        this.work = work;
        if (!start.await(start.arrive())) {
            throw new IllegalStateException("the team is closed");
        }
        attempt(0);
        end.await(end.arrive());
        RunFailedException failed = failure.getAndSet(null);
        if (failed != null) {
            midway = new Barrier(size, size);
            throw failed;
        }
    }

    /** Waits until every worker has called it. What any of them wrote before it, all can read after it. */
    public void barrier() {
        if (!midway.await(midway.arrive())) {
            throw new IllegalStateException("another worker has failed");
        }
    }

    /** Ends the threads and waits for them. */
    @Override
    public void close() {
        List.of(start, midway, end).forEach(Barrier::terminate);
        try {
            for (Thread thread : threads) {
                thread.join();
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt(); // The threads end all the same.
        }
    }

    private void serve(int worker) {
        for (int round = 0; start.await(round); round = (round + 1) & Integer.MAX_VALUE) {
            attempt(worker);
            end.arrive();
        }
    }

    /** A worker that throws ends the barrier, or the others would wait there for ever. */
    private void attempt(int worker) {
        try {
            work.accept(worker);
        } catch (RuntimeException | Error e) {
            failure.compareAndSet(null, new RunFailedException("Worker " + worker + " failed: " + e, e));
            midway.terminate();
        }
    }

    /**
     * Threads count themselves in, and the last one starts the next round, for which the others watch. A phaser of all
     * the parties would do the same in one word, but there the watchers keep taking the cache line from those who count.
     */
    private static final class Barrier {
        /** The count lies in the middle of an array, so that nothing else shares its cache line. */
        private static final int COUNT = 16;

        /** Waking a sleeping thread takes tens of microseconds, and most waits are over sooner than this. */
        private static final long SPIN_NANOS = 1_000_000;

        private final int parties;
        private final long spinNanos;
        private final AtomicIntegerArray arrived = new AtomicIntegerArray(2 * COUNT);
        private final Phaser rounds = new Phaser(1);

        Barrier(int parties, int threads) {
            this.parties = parties;
            // With more threads than cores, a spinning thread would hold up the one that it waits for.
            spinNanos = threads <= Runtime.getRuntime().availableProcessors() ? SPIN_NANOS : 0;
        }

        /** Returns the round to wait for. */
        int arrive() {
            int round = rounds.getPhase();
            if (arrived.incrementAndGet(COUNT) == parties) {
                arrived.set(COUNT, 0);
                rounds.arrive();
            }
            return round;
        }

        /** Waits for the end of a round, spinning first and sleeping later. False if the barrier was terminated. */
        boolean await(int round) {
            Backoff.spinUntil(() -> round < 0 || rounds.getPhase() != round, spinNanos);
            return rounds.awaitAdvance(round) >= 0;
        }

        void terminate() {
            rounds.forceTermination();
        }
    }
}
