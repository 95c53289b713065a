package gradus.grading.engine;

import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;

/** Notices that the grader was stopped for a while, as by Ctrl-Z or a laptop's lid. A timing is then worth nothing. */
final class PauseDetector implements AutoCloseable {
    private static final long TICK_MILLIS = 200, PAUSE_MILLIS = 1500;

    private final ScheduledExecutorService ticker = Executors.newSingleThreadScheduledExecutor(
            Thread.ofPlatform().daemon().factory());

    /** By the wall clock, which unlike nanoTime goes on while a laptop sleeps. */
    private long lastTick = System.currentTimeMillis();

    private boolean paused;

    PauseDetector() {
        var _ = ticker.scheduleWithFixedDelay(this::wasPaused, TICK_MILLIS, TICK_MILLIS, TimeUnit.MILLISECONDS);
    }

    synchronized boolean wasPaused() {
        long now = System.currentTimeMillis();
        paused |= now - lastTick > PAUSE_MILLIS;
        lastTick = now;
        return paused;
    }

    @Override
    public void close() {
        ticker.shutdownNow();
    }
}
