package gradus.ranks.launch;

import gradus.ranks.internal.NativeLink;
import java.time.Duration;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.LockSupport;
import java.util.function.LongSupplier;

/** Under the user's launcher rank 0 watches the others, so rank 1 has to watch rank 0. */
final class RootWatchdog {
    private RootWatchdog() {}

    /** On rank 0: sends rank 1 a heartbeat that carries the timeout, in nanoseconds, until the timeout is 0. */
    static void sendHeartbeats(RankChannel rankOne, LongSupplier limit) {
        for (long nanos; (nanos = limit.getAsLong()) > 0; LockSupport.parkNanos(Heartbeat.PERIOD_NANOS)) {
            rankOne.writeLong(nanos);
            rankOne.flush();
        }
        rankOne.close();
    }

    /** On rank 1: returns when rank 0 says goodbye, and ends the job if it falls silent. */
    static void watch(RankChannel rankZero, NativeLink link) throws InterruptedException {
        AtomicLong limit = new AtomicLong(Long.MAX_VALUE);
        AtomicLong silence = new AtomicLong();
        Thread listener = Thread.ofPlatform().daemon().start(() -> {
            try {
                while (true) {
                    limit.set(Math.max(rankZero.readLong(), 3 * Heartbeat.PERIOD_NANOS));
                    silence.set(0);
                }
            } catch (RankChannel.ClosedException goodbye) {
                // The job is over.
            }
        });
        while (!listener.join(Duration.ofNanos(Heartbeat.PERIOD_NANOS))) {
            if (silence.addAndGet(Heartbeat.PERIOD_NANOS) > limit.get()) {
                System.err.println(
                        "Rank 0 stalled: it has not answered for " + FailureDetector.seconds(limit.get()) + ".");
                link.abort(1);
            }
        }
    }
}
