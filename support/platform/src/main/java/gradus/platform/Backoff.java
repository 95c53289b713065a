package gradus.platform;

import gradus.core.RunFailedException;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;

/**
 * Paces a polling loop. It spins while the answer may be near, then yields, since the awaited thread may need this very
 * core, and then sleeps for longer and longer.
 */
public final class Backoff {
    private static final int CORES = Runtime.getRuntime().availableProcessors();
    private static final long SPIN_NANOS = 10_000;
    private static final int FEWEST_YIELDS = 16;

    /** A sleep overshoots by 50 µs or more, so a thread with a core of its own stays awake this long. */
    private static final long AWAKE_NANOS = 1_000_000;

    /** A poll this slow was copying data, and MPI libraries copy the rest only while they are polled. */
    private static final long WORKING_POLL_NANOS = 20_000;

    /** Waking takes about 10 µs, so one wake in this time leaves 95% of a core free. */
    private static final long NAP_NANOS = 200_000;

    private static final AtomicInteger SLEEPING_RANKS = new AtomicInteger();

    private final long spinNanos;
    private final long longestSleep;
    private final long awakeNanos;
    private final boolean pollsMoveData;
    private boolean waiting;
    private long start;
    private long lastPause;
    private long awakeUntil;
    private long yields;

    private Backoff(long spinNanos, long awakeNanos, long longestSleep, boolean pollsMoveData) {
        this.spinNanos = spinNanos;
        this.awakeNanos = awakeNanos;
        this.longestSleep = longestSleep;
        this.pollsMoveData = pollsMoveData;
    }

    /** For one of so many threads or processes that wait for each other's writes to memory. */
    public static Backoff among(int threads) {
        // With more threads than cores, staying awake only keeps the awaited thread off its core.
        return threads <= CORES
                ? new Backoff(SPIN_NANOS, AWAKE_NANOS, NAP_NANOS, false)
                : new Backoff(0, 0, Math.max(NAP_NANOS, NAP_NANOS / 2 * threads / CORES), false);
    }

    /** For a rank whose polls also move its messages along. */
    public static Backoff forMessages() {
        return new Backoff(SPIN_NANOS / 2, AWAKE_NANOS, AWAKE_NANOS, true);
    }

    /** For a GPU. It stays awake for 50 ms, so that a sleep is under 1% of any wait. */
    public static Backoff forDevice() {
        return new Backoff(0, 50_000_000, NAP_NANOS, false);
    }

    /** Never sleeps: for a wait that is itself being timed. */
    public static Backoff awake() {
        return new Backoff(SPIN_NANOS, Long.MAX_VALUE, 0, false);
    }

    /** Waits without sleeping until {@code done} holds, or for so long. A caller that can block does so afterwards. */
    public static void spinUntil(BooleanSupplier done, long limitNanos) {
        Backoff backoff = awake();
        for (long waited = 0; waited < limitNanos && !done.getAsBoolean(); ) {
            waited = backoff.pauseUninterruptibly();
        }
    }

    /** Starts afresh after progress, since more may be near. */
    public void reset() {
        waiting = false;
    }

    /** Call it between two polls. Returns the nanoseconds since the wait began, for the caller's timeout. */
    public long pause() {
        long waited = pauseUninterruptibly();
        if (waited >= spinNanos && Thread.currentThread().isInterrupted()) {
            throw new RunFailedException("The thread was interrupted while it waited for another rank.");
        }
        return waited;
    }

    @SuppressWarnings("ThreadPriorityCheck") // Only speed depends on the yield.
    public long pauseUninterruptibly() {
        long now = System.nanoTime();
        if (!waiting) {
            waiting = true;
            start = now;
            yields = 0;
            awakeUntil = awakeNanos;
        } else if (pollsMoveData && now - lastPause > WORKING_POLL_NANOS) {
            awakeUntil = Math.max(awakeUntil, now - start + NAP_NANOS);
        }
        long waited = now - start;
        if (waited < spinNanos) {
            Thread.onSpinWait();
        } else if (waited < awakeUntil || (!pollsMoveData && yields++ < FEWEST_YIELDS)) {
            Thread.yield();
        } else if (pollsMoveData) {
            // Each sleep adds at most 3% to the wait, unless a crowd of ranks in this JVM has to take turns at waking.
            long turn = SLEEPING_RANKS.getAndIncrement() / CORES * NAP_NANOS;
            LockSupport.parkNanos(Math.max(Math.min(waited / 32, longestSleep), turn));
            SLEEPING_RANKS.decrementAndGet();
        } else {
            LockSupport.parkNanos(Math.clamp(waited / 8, 1, longestSleep));
        }
        lastPause = pollsMoveData && waited >= spinNanos ? System.nanoTime() : now;
        return waited;
    }
}
