package gradus.ranks.launch;

import gradus.core.RunFailedException;
import gradus.core.Words;
import gradus.ranks.internal.Activity;
import gradus.ranks.launch.Heartbeat.Report;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Hears every rank's reports, waits for an order to be carried out, and names the rank at fault if it is not. */
final class FailureDetector {
    /** A death can make a peer throw before the death itself is seen. */
    private static final long GRACE_NANOS = 100_000_000;

    private static final int NONE = -1;

    private final Report[] latest;
    private final long[] heardAt;
    private final BitSet working = new BitSet();
    private final Supplier<String> deathDetails;
    private @Nullable RuntimeException thrown;
    private int firstDead = NONE;
    private long lastFinishedAt;
    private boolean abandoned;

    /** Skips the time for which the caller itself was suspended, when every rank would seem silent. */
    private long clock;

    /** {@code deathDetails} gives what is known about a death, as sentences that follow on from ours. */
    FailureDetector(int ranks, Supplier<String> deathDetails) {
        this.latest = new Report[ranks];
        this.heardAt = new long[ranks];
        this.deathDetails = deathDetails;
        begin(RankServer.START_UP, 0, ranks);
    }

    /** Runs until the rank closes its channel. */
    void listen(int rank, RankChannel status) {
        try {
            while (true) {
                heard(rank, Report.readFrom(status));
            }
        } catch (RankChannel.ClosedException e) {
            died(rank);
        }
    }

    /** The ranks from {@code first} up to {@code end} have been given an order. */
    synchronized void begin(String phase, int first, int end) {
        Arrays.fill(latest, new Report(phase, Activity.NOBODY, 0, null));
        Arrays.fill(heardAt, clock);
        working.clear();
        working.set(first, end);
    }

    synchronized void finished(int rank) {
        working.clear(rank);
        lastFinishedAt = clock;
        if (working.isEmpty()) {
            notifyAll();
        }
    }

    synchronized void fail(RuntimeException failure) {
        if (thrown == null) {
            thrown = failure;
            notifyAll();
        }
    }

    /** Settles the verdict, which the deaths that follow must not change. */
    synchronized void abandon(RuntimeException failure) {
        thrown = failure;
        abandoned = true;
        firstDead = NONE;
    }

    synchronized boolean isHealthy() {
        return thrown == null && firstDead == NONE;
    }

    /** Returns when every rank has finished; throws as soon as one is found at fault. */
    synchronized void await(Duration timeout) throws InterruptedException {
        while (isHealthy() && !working.isEmpty()) {
            findStall(timeout);
            tick();
        }
        for (long end = clock + GRACE_NANOS; thrown != null && firstDead == NONE && clock < end; ) {
            tick();
        }
        if (firstDead != NONE) {
            throw blame(firstDead, "died", "." + deathDetails.get());
        }
        if (thrown != null) {
            throw thrown;
        }
    }

    synchronized void heard(int rank, Report report) {
        latest[rank] = report;
        heardAt[rank] = clock;
        if (report.failure() != null) {
            fail(report.failure());
        }
    }

    private synchronized void died(int rank) {
        if (firstDead == NONE && !abandoned) {
            firstDead = rank;
            notifyAll();
        }
    }

    private void tick() throws InterruptedException {
        long before = System.nanoTime();
        TimeUnit.NANOSECONDS.timedWait(this, Heartbeat.PERIOD_NANOS / 2);
        clock += Math.min(System.nanoTime() - before, Heartbeat.PERIOD_NANOS);
    }

    private void findStall(Duration timeout) {
        // A shorter limit could expire between two reports of a healthy rank.
        long limit = Math.max(TimeUnit.NANOSECONDS.convert(timeout), 3 * Heartbeat.PERIOD_NANOS);
        // A rank that has just finished may have sent the very message that the others were last seen waiting for.
        boolean allStuck = clock - lastFinishedAt > limit;
        for (int rank : working.stream().toArray()) {
            boolean quiet = latest[rank].quietNanos() > limit;
            if (clock - heardAt[rank] > limit) {
                throw blame(rank, "stalled", ": it has not answered for " + seconds(limit) + ".");
            }
            if (quiet && latest[rank].waitingFor() == Activity.NOBODY) {
                throw blame(rank, "stalled", ": it has done no work for " + seconds(limit) + ".");
            }
            allStuck &= quiet;
        }
        if (allStuck) {
            throw followWaits(limit);
        }
    }

    /** Every working rank waits for another. The chain ends at a rank that has finished, or in a circle. */
    private RunFailedException followWaits(long limit) {
        List<Integer> chain = new ArrayList<>();
        int rank = working.nextSetBit(0);
        for (; working.get(rank) && !chain.contains(rank); rank = latest[rank].waitingFor()) {
            chain.add(rank);
        }
        if (working.get(rank)) {
            List<Integer> circle = chain.subList(chain.indexOf(rank), chain.size());
            return blame(
                    rank,
                    "is deadlocked",
                    ": ranks " + circle + " have each waited for the next for " + seconds(limit) + ".");
        }
        return blame(
                rank, "finished", ", but rank " + chain.getLast() + " has waited for it for " + seconds(limit) + ".");
    }

    private RunFailedException blame(int rank, String verb, String detail) {
        return new RunFailedException(
                "Rank " + rank + " " + verb + " in phase '" + latest[rank].phase() + "'" + detail);
    }

    static String seconds(long nanos) {
        return Words.seconds(Duration.ofNanos(nanos));
    }
}
