package gradus.ranks.launch;

import static java.util.Objects.requireNonNull;

import gradus.ranks.comm.Comm;
import gradus.ranks.internal.Link;
import java.lang.foreign.MemorySegment;
import java.util.HashMap;
import java.util.Map;
import java.util.SequencedMap;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The life of a rank: join the others, then carry out the caller's orders until the caller hangs up. */
final class RankServer {
    static final String START_UP = "start-up";

    private final RankChannel caller;
    private final Heartbeat heartbeat;

    /** For each open job, its objects by their numbers. */
    private final Map<Long, SequencedMap<Integer, Object>> jobs = new HashMap<>();

    private RankServer(RankChannel caller, Heartbeat heartbeat) {
        this.caller = caller;
        this.heartbeat = heartbeat;
    }

    /**
     * Starts a rank on a thread of {@code threads}. The result is its link once the caller has hung up between orders.
     * If the caller goes at any other time, the result is cancelled, and the rank may still be computing.
     */
    static CompletableFuture<Link> start(
            int rank, int ranks, RankChannel.Pair channels, ThreadGroup threads, Supplier<Link> join) {
        CompletableFuture<Link> ended = new CompletableFuture<>();
        Heartbeat heartbeat = new Heartbeat(rank, channels.status(), threads);
        heartbeat.begin(START_UP);
        Thread.ofPlatform()
                .name("gradus-heartbeat")
                .daemon()
                .start(() -> heartbeat.beat(() -> {
                    threads.interrupt();
                    ended.cancel(false);
                }));
        RankServer server = new RankServer(channels.data(), heartbeat);
        Thread.ofPlatform().group(threads).name(threads.getName()).daemon().start(() -> {
            try {
                server.run(rank, ranks, join, ended);
            } catch (RankChannel.ClosedException callerGone) {
                // There is nobody left to tell.
            } finally {
                ended.cancel(false);
            }
        });
        return ended;
    }

    private void run(int rank, int ranks, Supplier<Link> join, CompletableFuture<Link> ended) {
        Link link;
        try {
            link = join.get();
            Comm world = Comm.world(link, rank, ranks, heartbeat.activity());
            for (Order order = nextOrder(); order != null; order = nextOrder()) {
                heartbeat.begin(order.phase());
                Object value = carryOut(order, world);
                caller.writeReply(
                        new RankChannel.Reply(value, heartbeat.activity().secondsByPhase()));
            }
        } catch (Throwable failure) {
            heartbeat.reportFailure(failure);
            // Leaving now would make the peers fail too, and hide who was first.
            while (true) {
                caller.readLong();
            }
        } finally {
            heartbeat.stop();
            jobs.values().forEach(RankServer::close);
            caller.close();
        }
        ended.complete(link);
    }

    /** Null once the caller has hung up. */
    private @Nullable Order nextOrder() {
        heartbeat.rest();
        try {
            return caller.readOrder();
        } catch (RankChannel.ClosedException hungUp) {
            return null;
        }
    }

    private @Nullable Object carryOut(Order order, Comm world) {
        SequencedMap<Integer, Object> states =
                jobs.computeIfAbsent(order.job(), _ -> new TreeMap<>(Map.of(Order.WORLD, world)));
        Object state = requireNonNull(states.get(order.state()));
        switch (order.kind()) {
            case REPLY -> {
                return order.runOn(state);
            }
            case CREATE -> states.put(order.created(), requireNonNull(order.runOn(state)));
            case READ -> memory(order, state).forEach(caller::read);
            case WRITE -> memory(order, state).forEach(caller::write);
            case CLOSE -> {
                if (jobs.size() == 1 && !world.isIdle()) {
                    throw new IllegalStateException("a request was never awaited, and would disturb the next job");
                }
                jobs.remove(order.job());
                close(states);
            }
        }
        return null;
    }

    private static Stream<MemorySegment> memory(Order order, Object state) {
        return ((Stream<?>) requireNonNull(order.runOn(state))).map(MemorySegment.class::cast);
    }

    /** The newest first, since it may use the others. */
    private static void close(SequencedMap<Integer, Object> states) {
        for (Object state : states.reversed().values()) {
            try {
                if (state instanceof AutoCloseable closeable) {
                    closeable.close();
                }
            } catch (Exception e) {
                throw new IllegalStateException("a rank could not free what it held: " + e, e);
            }
        }
    }
}
