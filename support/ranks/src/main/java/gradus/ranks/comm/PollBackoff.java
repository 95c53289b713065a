package gradus.ranks.comm;

import java.util.concurrent.CancellationException;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;

/** Paces one polling loop: quick to see a message that is near, and asleep while other ranks need the cores. */
public final class PollBackoff {
    private static final long SPIN_NANOS = 5_000;
    private static final long YIELD_NANOS = 1_000_000;
    private static final long LONGEST_SLEEP_NANOS = 1_000_000;

    /** A poll this slow was copying data, and MPI libraries copy the rest only while they are polled. */
    private static final long WORKING_POLL_NANOS = 20_000;

    private static final long YIELD_AFTER_WORK_NANOS = 200_000;

    /** Waking takes about 10 µs, so a crowd of ranks in one JVM sleeps longer, to leave 95% of each core free. */
    private static final long CROWD_NANOS = 200_000;

    private static final int CORES = Runtime.getRuntime().availableProcessors();
    private static final AtomicInteger SLEEPERS = new AtomicInteger();

    private long start = System.nanoTime();
    private long pollStart = start;
    private long lastWork = start;

    /** Something arrived, so more may be near. */
    public void reset() {
        start = System.nanoTime();
        pollStart = start;
    }

    /** Call between two polls. */
    @SuppressWarnings("ThreadPriorityCheck") // Nothing relies on the yield: it only offers the core to a busy rank.
    public void pause() {
        long now = System.nanoTime();
        long waited = now - start;
        if (now - pollStart > WORKING_POLL_NANOS) {
            lastWork = now;
        }
        if (waited < SPIN_NANOS) {
            pollStart = now;
            Thread.onSpinWait();
            return;
        }
        if (Thread.currentThread().isInterrupted()) {
            throw new CancellationException("the job has ended");
        }
        if (waited < YIELD_NANOS || now - lastWork < YIELD_AFTER_WORK_NANOS) {
            Thread.yield();
        } else {
            long ownShare = Math.min(waited / 32, LONGEST_SLEEP_NANOS); // Adds at most 3% to the wait.
            LockSupport.parkNanos(Math.max(ownShare, SLEEPERS.getAndIncrement() / CORES * CROWD_NANOS));
            SLEEPERS.decrementAndGet();
        }
        pollStart = System.nanoTime();
    }
}
