package gradus.ranks.launch;

import gradus.core.Settings;
import gradus.ranks.comm.Comm;
import gradus.ranks.internal.Link;
import gradus.ranks.internal.NativeLink;
import java.lang.management.ManagementFactory;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.stream.IntStream;

/** Ranks that the user's launcher started, on any hosts. The caller shares a process with rank 0. */
final class MpiSite implements RankSite {
    /** Above the tags of programs and collectives. */
    private static final int ORDERS = Comm.MAX_TAG + 10;

    private static final int ANSWERS = ORDERS + 1;
    private static final int REPORTS = ORDERS + 2;
    private static final int HEARTBEAT = ORDERS + 3;

    private final String description;
    private final long startTime;
    private final List<RankChannel.Pair> channels;
    private final CompletableFuture<Link> rankZero;
    private final Thread heartbeat;
    private volatile long timeoutNanos = Settings.defaults().timeout().toNanos();

    /** On rank 0. */
    MpiSite(NativeLink link, String description) {
        this.description = description;
        long uptime = ManagementFactory.getRuntimeMXBean().getUptime();
        startTime = System.nanoTime() - TimeUnit.MILLISECONDS.toNanos(uptime);
        MpiWires wires = new MpiWires(link);
        channels = IntStream.range(0, link.size())
                .mapToObj(rank ->
                        RankChannel.Pair.over(wires.wire(rank, ORDERS, ANSWERS), wires.wire(rank, REPORTS, REPORTS)))
                .toList();
        rankZero = startRank(link, wires);
        heartbeat = Thread.ofPlatform().daemon().start(() -> {
            if (link.size() > 1) {
                RootWatchdog.sendHeartbeats(watchdogChannel(wires, 1), () -> timeoutNanos);
            }
        });
    }

    /** On every other rank: returns when rank 0 hangs up. */
    static void serve(NativeLink link) throws InterruptedException {
        MpiWires wires = new MpiWires(link);
        CompletableFuture<Link> rank = startRank(link, wires);
        if (link.rank() == 1) {
            RootWatchdog.watch(watchdogChannel(wires, 0), link);
        }
        rank.join();
    }

    @Override
    public void noteTimeout(Duration timeout) {
        timeoutNanos = TimeUnit.NANOSECONDS.convert(timeout);
    }

    @Override
    public List<RankChannel.Pair> channels() {
        return channels;
    }

    @Override
    public String description() {
        return description;
    }

    @Override
    public long startTime() {
        return startTime;
    }

    /** Waits for {@link UserLaunch#exit}: rank 0 has yet to tell the user what went wrong. */
    @Override
    public void kill() {}

    /** MPI must not be finalized with messages under way, so every wire is read to its end. */
    @Override
    public void dismiss() {
        channels.forEach(pair -> pair.data().close());
        for (RankChannel.Pair pair : channels) {
            try {
                pair.data().readLong();
            } catch (RankChannel.ClosedException rankHasLeft) {
                // As it should have.
            }
        }
        rankZero.join();
        timeoutNanos = 0;
        try {
            heartbeat.join();
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }

    private static CompletableFuture<Link> startRank(NativeLink link, MpiWires wires) {
        RankChannel.Pair toCaller =
                RankChannel.Pair.over(wires.wire(0, ANSWERS, ORDERS), wires.wire(0, REPORTS, REPORTS));
        return RankServer.start(link.rank(), toCaller, new ThreadGroup("rank-" + link.rank()), () -> link);
    }

    private static RankChannel watchdogChannel(MpiWires wires, int peer) {
        return new RankChannel(wires.wire(peer, HEARTBEAT, HEARTBEAT), RankChannel.STATUS_BYTES);
    }
}
