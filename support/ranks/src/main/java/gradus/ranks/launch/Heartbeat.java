package gradus.ranks.launch;

import gradus.ranks.comm.Activity;
import java.lang.management.ManagementFactory;
import java.lang.management.ThreadMXBean;
import java.util.concurrent.locks.LockSupport;

/**
 * Reports to the caller for a busy rank. The processor time of the rank's threads tells long arithmetic from a stall,
 * and a report that cannot be delivered shows that the caller has gone.
 */
final class Heartbeat {
    static final long PERIOD_NANOS = 100_000_000;

    /** Half a percent of a core: more than a sleeping thread uses, and less than one of 300 on two cores gets. */
    private static final long WORK_NANOS = PERIOD_NANOS / 200;

    private final RankChannel status;
    private final ThreadGroup rankThreads;
    private final Activity activity = new Activity(this::reportProgress);
    private volatile long lastProgress;
    private volatile boolean busy;
    private volatile boolean stopped;

    Heartbeat(RankChannel status, ThreadGroup rankThreads) {
        this.status = status;
        this.rankThreads = rankThreads;
    }

    Activity activity() {
        return activity;
    }

    void begin(String phase) {
        activity.begin(phase);
        lastProgress = System.nanoTime();
        busy = true;
    }

    void rest() {
        busy = false;
    }

    void reportFailure(Throwable failure) {
        send(RankReport.Threw.of(activity.phase(), failure));
    }

    synchronized void stop() {
        stopped = true;
        status.close();
    }

    /** Runs until {@link #stop}, on a thread outside the rank's group. */
    void beat(Runnable onCallerGone) {
        ThreadMXBean clocks = ManagementFactory.getThreadMXBean();
        long lastCpu = 0;
        long lastPieces = 0;
        try {
            for (; !stopped; LockSupport.parkNanos(PERIOD_NANOS)) {
                if (!busy) {
                    continue;
                }
                long cpu = cpuNanos(clocks);
                long pieces = activity.pieces();
                // Polling for a message is no work. The sum falls when a worker thread ends.
                boolean worked = activity.waitingFor() == Activity.NOBODY && Math.abs(cpu - lastCpu) > WORK_NANOS;
                if (worked || pieces != lastPieces) {
                    lastProgress = System.nanoTime();
                }
                lastCpu = cpu;
                lastPieces = pieces;
                send(new RankReport.Alive(activity.phase(), activity.waitingFor(), System.nanoTime() - lastProgress));
            }
        } catch (RankChannel.ClosedException e) {
            onCallerGone.run();
        }
    }

    private void reportProgress() {
        lastProgress = System.nanoTime();
        send(new RankReport.Alive(activity.phase(), Activity.NOBODY, 0));
    }

    private synchronized void send(RankReport report) {
        if (!stopped) {
            report.writeTo(status);
            status.flush();
        }
    }

    private long cpuNanos(ThreadMXBean clocks) {
        Thread[] threads = new Thread[rankThreads.activeCount() + 1];
        long sum = 0;
        for (int i = rankThreads.enumerate(threads) - 1; i >= 0; i--) {
            sum += Math.max(0, clocks.getThreadCpuTime(threads[i].threadId()));
        }
        return sum;
    }
}
