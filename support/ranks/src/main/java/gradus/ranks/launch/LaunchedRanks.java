package gradus.ranks.launch;

import gradus.ranks.comm.Comm;
import gradus.ranks.internal.Link;
import gradus.ranks.internal.NativeLink;
import java.lang.management.ManagementFactory;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;

/** Ranks that the user's launcher started, on any hosts. The caller shares a process with rank 0. */
final class LaunchedRanks extends RunningRanks {
    /** Above the tags of programs and collectives. */
    private static final int ORDERS = Comm.MAX_TAG + 10;

    private static final int ANSWERS = ORDERS + 1;
    private static final int REPORTS = ORDERS + 2;
    private static final int HEARTBEAT = ORDERS + 3;

    private static final int LEAVING_SECONDS = 20;

    private final NativeLink link;
    private final CompletableFuture<Link> rankZero;
    private final CompletableFuture<Void> heartbeat;
    private volatile boolean leaving;

    /** On rank 0. */
    LaunchedRanks(NativeLink link, String description) {
        super(
                link.size(),
                description,
                System.nanoTime() - ManagementFactory.getRuntimeMXBean().getUptime() * 1_000_000);
        this.link = link;
        MpiStreams streams = new MpiStreams(link);
        for (int rank = 0; rank < link.size(); rank++) {
            add(RankChannel.Pair.over(streams.open(rank, ORDERS, ANSWERS), streams.open(rank, REPORTS, REPORTS)));
        }
        rankZero = startRank(link, streams);
        heartbeat = inThread("gradus-root-heartbeat", () -> {
            if (link.size() > 1) {
                RootWatchdog.sendHeartbeats(
                        watchdogChannel(streams, 1), () -> leaving ? 0 : TimeUnit.NANOSECONDS.convert(timeout));
            }
        });
    }

    /** On every other rank: returns when rank 0 hangs up. */
    static void serve(NativeLink link) throws InterruptedException {
        MpiStreams streams = new MpiStreams(link);
        CompletableFuture<Link> rank = startRank(link, streams);
        if (link.rank() == 1) {
            RootWatchdog.watch(watchdogChannel(streams, 0), link);
        }
        rank.join();
    }

    /** Waits for {@link UserLaunch#exit}: rank 0 has yet to tell the user what went wrong. */
    @Override
    void kill() {}

    /** Ends the whole job: in good order if every rank is well and leaves in time, and otherwise by force. */
    void leave(int status) {
        try {
            if (isHealthy()) {
                CompletableFuture.runAsync(this::dismiss).get(LEAVING_SECONDS, TimeUnit.SECONDS);
                link.finish();
                return;
            }
        } catch (InterruptedException | ExecutionException | TimeoutException e) {
            System.err.println("A rank did not leave the job: " + e);
        }
        link.abort(status == 0 ? 1 : status);
    }

    /** MPI must not be finalized with messages under way, so every stream is read to its end. */
    private void dismiss() {
        channels.forEach(pair -> pair.data().close());
        for (RankChannel.Pair pair : channels) {
            try {
                pair.data().readLong();
            } catch (RankChannel.ClosedException rankHasLeft) {
                // As it should have.
            }
        }
        rankZero.join();
        leaving = true;
        heartbeat.join();
        listeners.forEach(CompletableFuture::join);
    }

    private static CompletableFuture<Link> startRank(NativeLink link, MpiStreams streams) {
        RankChannel.Pair toCaller =
                RankChannel.Pair.over(streams.open(0, ANSWERS, ORDERS), streams.open(0, REPORTS, REPORTS));
        return RankServer.start(link.rank(), link.size(), toCaller, new ThreadGroup("rank-" + link.rank()), () -> link);
    }

    private static RankChannel watchdogChannel(MpiStreams streams, int peer) {
        return new RankChannel(streams.open(peer, HEARTBEAT, HEARTBEAT), RankChannel.STATUS_BYTES);
    }
}
