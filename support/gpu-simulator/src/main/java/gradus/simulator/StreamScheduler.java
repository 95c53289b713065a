package gradus.simulator;

import gradus.core.GradusException;
import gradus.core.RunFailedException;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/**
 * Runs the work of all streams on one thread, a turn for each in order. So a kernel can wait for one on another stream
 * or another device, and the simulated memory needs no locks.
 */
final class StreamScheduler {
    private static final long IDLE_NANOS = 100_000;

    enum Turn {
        DONE,
        RAN,
        WAITED
    }

    /** A copy, a launch or an event. Once done it can be queued again, as a graph does. */
    interface Work {
        Turn takeTurn();
    }

    /** One stream's work. After a failure it takes no more. */
    static final class WorkQueue {
        private final Queue<Work> work = new ArrayDeque<>();
        private @Nullable GradusException failure;
    }

    private final List<WorkQueue> busy = new ArrayList<>();
    private boolean running;

    synchronized void add(WorkQueue queue, Work work) {
        if (queue.failure != null) {
            return; // Whoever waits for the stream is told.
        }
        if (queue.work.isEmpty()) {
            busy.add(queue);
        }
        queue.work.add(work);
        if (!running) {
            running = true;
            Thread.ofPlatform().daemon().name("gradus-simulator").start(this::run);
        }
        notifyAll();
    }

    /** Throws the stream's failure, if it had one. */
    synchronized boolean isIdle(WorkQueue queue) {
        if (queue.failure != null) {
            throw queue.failure;
        }
        return queue.work.isEmpty();
    }

    private void run() {
        while (true) {
            boolean allWaited = true;
            try {
                for (WorkQueue queue : awaitWork()) {
                    Turn turn = first(queue).takeTurn();
                    allWaited &= turn == Turn.WAITED;
                    if (turn == Turn.DONE) {
                        removeFirst(queue);
                    }
                }
            } catch (GradusException e) {
                failAll(e);
            } catch (OutOfMemoryError e) {
                failAll(new RunFailedException("The simulated GPU ran out of memory. Use a smaller size.", e));
            } catch (RuntimeException | InterruptedException | StackOverflowError e) {
                failAll(new RunFailedException("The simulated GPU failed: " + e, e));
            }
            if (allWaited) {
                LockSupport.parkNanos(IDLE_NANOS);
            }
        }
    }

    private synchronized List<WorkQueue> awaitWork() throws InterruptedException {
        while (busy.isEmpty()) {
            wait();
        }
        return List.copyOf(busy);
    }

    private synchronized Work first(WorkQueue queue) {
        return queue.work.element();
    }

    private synchronized void removeFirst(WorkQueue queue) {
        queue.work.remove();
        if (queue.work.isEmpty()) {
            busy.remove(queue);
        }
    }

    /** A fault ends all work that is under way, as on a GPU, since some of it may be waiting for the failed kernel. */
    private synchronized void failAll(GradusException failure) {
        for (WorkQueue queue : busy) {
            queue.failure = failure;
            queue.work.clear();
        }
        busy.clear();
    }
}
