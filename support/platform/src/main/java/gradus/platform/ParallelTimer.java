package gradus.platform;

import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.LongAccumulator;

/**
 * Times one piece of work on several threads, from the first start to the last finish. They line up first, so that the
 * time to wake a thread is not taken for work; with more threads than cores they cannot, and it is.
 */
public final class ParallelTimer {
    private static final int CORES = Runtime.getRuntime().availableProcessors();

    private final AtomicInteger missing;
    private final LongAccumulator firstStart = new LongAccumulator(Math::min, Long.MAX_VALUE);
    private final LongAccumulator lastFinish = new LongAccumulator(Math::max, Long.MIN_VALUE);

    public ParallelTimer(int threads) {
        missing = new AtomicInteger(threads <= CORES ? threads : 0);
    }

    /** Each thread calls this once. */
    public void run(Runnable work) {
        missing.decrementAndGet();
        Backoff.spinUntil(() -> missing.get() <= 0, Long.MAX_VALUE);
        long start = System.nanoTime();
        work.run();
        lastFinish.accumulate(System.nanoTime());
        firstStart.accumulate(start);
    }

    /** Once every thread has finished. */
    public double seconds() {
        return Math.max(1, lastFinish.get() - firstStart.get()) / 1e9;
    }
}
