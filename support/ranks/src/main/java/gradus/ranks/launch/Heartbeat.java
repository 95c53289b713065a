package gradus.ranks.launch;

import gradus.core.BadInputException;
import gradus.core.GradusException;
import gradus.core.RunFailedException;
import gradus.core.UnavailableException;
import gradus.platform.TemporarySpace;
import gradus.ranks.internal.Activity;
import java.lang.management.ManagementFactory;
import java.lang.management.ThreadMXBean;
import java.util.concurrent.locks.LockSupport;
import org.apache.commons.lang3.exception.ExceptionUtils;
import org.jspecify.annotations.Nullable;

/**
 * Reports to the caller for a busy rank. The processor time of the rank's threads tells long arithmetic from a stall,
 * and a report that cannot be delivered shows that the caller has gone.
 */
final class Heartbeat {
    static final long PERIOD_NANOS = 100_000_000;

    /** Half a percent of a core: more than a sleeping thread uses, and less than one of 300 on two cores gets. */
    private static final long WORK_NANOS = PERIOD_NANOS / 200;

    /**
     * What a rank says about itself.
     *
     * @param quietNanos the time since it last computed anything or moved any data
     * @param failure what it threw, if it has failed
     */
    record Report(
            String phase,
            int waitingFor,
            long quietNanos,
            @Nullable GradusException failure) {
        static Report readFrom(RankChannel status) {
            return new Report(status.readText(), (int) status.readLong(), status.readLong(), (GradusException)
                    status.readObject());
        }
    }

    private final RankChannel status;
    private final int rank;
    private final ThreadGroup rankThreads;
    private final Activity activity = new Activity(this::reportProgress);
    private volatile long lastProgress;
    private volatile boolean busy;
    private volatile boolean stopped;

    Heartbeat(int rank, RankChannel status, ThreadGroup rankThreads) {
        this.rank = rank;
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

    /** A refusal keeps its type, and so its exit status. The rest travels as text, since it may not be serializable. */
    void reportFailure(Throwable thrown) {
        Throwable failure =
                TemporarySpace.explain(thrown).map(Throwable.class::cast).orElse(thrown);

        Throwable cause = new IllegalStateException("on rank " + rank + ": " + ExceptionUtils.getStackTrace(failure));
        String text = "Rank " + rank + " failed in phase '" + activity.phase() + "': "
                + (failure instanceof GradusException ? failure.getMessage() : failure);
        send(
                Activity.NOBODY,
                switch (failure) {
                    case BadInputException _ -> new BadInputException(text, cause);
                    case UnavailableException _ -> new UnavailableException(text, cause);
                    default -> new RunFailedException(text, cause);
                });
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
                // Read once, and before the pieces: a wait that has just ended must come with the piece that ended it.
                int waitingFor = activity.waitingFor();
                long pieces = activity.pieces();
                // Polling for a message is no work. The sum falls when a worker thread ends.
                boolean worked = waitingFor == Activity.NOBODY && Math.abs(cpu - lastCpu) > WORK_NANOS;
                if (worked || pieces != lastPieces) {
                    lastProgress = System.nanoTime();
                }
                lastCpu = cpu;
                lastPieces = pieces;
                send(waitingFor, null);
            }
        } catch (RankChannel.ClosedException e) {
            onCallerGone.run();
        }
    }

    private void reportProgress() {
        lastProgress = System.nanoTime();
        send(Activity.NOBODY, null);
    }

    private synchronized void send(int waitingFor, @Nullable GradusException failure) {
        if (!stopped) {
            status.writeText(activity.phase());
            status.writeLong(waitingFor);
            status.writeLong(System.nanoTime() - lastProgress);
            status.writeObject(failure);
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
