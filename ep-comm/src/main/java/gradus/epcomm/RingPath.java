package gradus.epcomm;

import gradus.core.ep.Plan;
import gradus.epcomm.channel.Channel;
import gradus.epcomm.channel.Window;
import java.lang.foreign.MemorySegment;
import java.util.Arrays;
import java.util.EnumMap;
import java.util.Map;

/**
 * The ring path: rows stream through a small ring for each pair of ranks, and a sender fills a slot only when it holds
 * a credit for it. One thread serves all its rings in turn, a chunk at a time, and never waits on any one of them, so a
 * slow peer or a long message holds up nobody else. That is also why it cannot deadlock: a full ring is always drained.
 *
 * <p>Removes: shared memory that grows with the tokens. The slots are reused so soon that they stay in the cache.
 *
 * <p>Next bottleneck: every row is copied twice, into a slot and out again. {@link DirectPath} copies it once.
 *
 * <p>{@code ./gradus bench ep --variants threads,copy --path ring}
 */
final class RingPath implements Mover {
    private final Window window;
    private final SignalExchange exchange;
    private final int chunk;
    private final Channel[] channels;

    /** The other ranks, starting from the next one, so that the ranks do not all serve the same peer first. */
    private final int[] others;

    // By peer: the lines of this call that are still to go out, and still to come in.
    private final int[] unsent;
    private final int[] unread;

    private final Map<Area, GrowingBuffer> areas = new EnumMap<>(Area.class);

    RingPath(Window window, EpConfig config, SignalExchange exchange) {
        this.window = window;
        this.exchange = exchange;
        chunk = config.ringChunk;
        channels = new Channel[config.ranks];
        Arrays.setAll(channels, peer -> new Channel(window, config.map.rings, peer));
        others = new int[config.ranks - 1];
        Arrays.setAll(others, i -> (window.rank() + 1 + i) % config.ranks);
        unsent = new int[config.ranks];
        unread = new int[config.ranks];
    }

    @Override
    public void scatter(Route route, Lines from, Lines into) {
        int[][] tokensFor = tokensByRank(route.toRanks());
        int[] firstArrival = route.firstArrival();
        Arrays.setAll(unsent, peer -> tokensFor[peer].length);
        Arrays.setAll(unread, peer -> firstArrival[peer + 1] - firstArrival[peer]);
        int[] own = tokensFor[window.rank()];
        int kept = 0, newestToken = -1;

        while (isUnfinished()) {
            boolean moved = false;
            for (int peer : others) {
                Channel channel = channels[peer];
                if (canSend(peer)) {
                    for (int n = Math.min(chunk, unsent[peer]); n > 0; n--) {
                        int token = tokensFor[peer][tokensFor[peer].length - unsent[peer]--];
                        channel.fill(from.memory(), from.at(token), from.bytes());
                        newestToken = Math.max(newestToken, token);
                    }
                    channel.flush();
                    moved = true;
                }
                for (int n = Math.min(chunk, Math.min(unread[peer], channel.arrived())); n > 0; n--) {
                    store(route, firstArrival[peer + 1] - unread[peer]--, window.local(), channel.oldest(), into);
                    channel.consume();
                    moved = true;
                }
            }
            // Tokens that stay here need no ring. They keep pace with the rest, which has just brought them into the
            // cache.
            for (; kept < own.length && own[kept] <= newestToken; kept++) {
                store(route, firstArrival[window.rank()] + kept, from.memory(), from.at(own[kept]), into);
            }
            pauseUnless(moved, Phase.ROWS);
        }
        for (; kept < own.length; kept++) {
            store(route, firstArrival[window.rank()] + kept, from.memory(), from.at(own[kept]), into);
        }
    }

    @Override
    public void gather(Route route, Lines from, Reducer reducer, Phase phase, long subject, Area staging) {
        exchange.run(phase, subject);
        int[] firstArrival = route.firstArrival();
        Plan plan = route.toRanks();
        Arrays.setAll(unsent, peer -> firstArrival[peer + 1] - firstArrival[peer]);
        Arrays.setAll(unread, plan::tripsTo);

        int token = 0;
        while (token < route.tokens() || isUnfinished()) {
            boolean moved = false;
            for (int peer : others) {
                if (canSend(peer)) {
                    for (int n = Math.min(chunk, unsent[peer]); n > 0; n--) {
                        channels[peer].fill(
                                from.memory(), from.at(firstArrival[peer + 1] - unsent[peer]--), from.bytes());
                    }
                    channels[peer].flush();
                    moved = true;
                }
            }
            // Every ring is in token order, so the oldest token's lines are at the heads, and are summed from the
            // slots.
            for (int n = chunk; n > 0 && token < route.tokens() && hasReturned(plan, token); n--) {
                reduce(plan, token++, from, reducer);
                moved = true;
            }
            pauseUnless(moved, phase);
        }
    }

    /** Copies an arrival into its row, or in the expanded layout into a row for each of its experts. */
    private static void store(Route route, int arrival, MemorySegment memory, long offset, Lines into) {
        Plan expansion = route.expansion();
        if (expansion == null) {
            MemorySegment.copy(memory, offset, into.memory(), into.at(arrival), into.bytes());
            return;
        }
        for (int trip = expansion.firstTrip(arrival); trip < expansion.firstTrip(arrival + 1); trip++) {
            MemorySegment.copy(memory, offset, into.memory(), into.at(expansion.row(trip)), into.bytes());
        }
    }

    private boolean hasReturned(Plan plan, int token) {
        for (int trip = plan.firstTrip(token); trip < plan.firstTrip(token + 1); trip++) {
            if (plan.rank(trip) != window.rank() && channels[plan.rank(trip)].arrived() == 0) {
                return false;
            }
        }
        return true;
    }

    private void reduce(Plan plan, int token, Lines own, Reducer reducer) {
        int first = plan.firstTrip(token), end = plan.firstTrip(token + 1);
        reducer.begin(token);
        for (int trip = first; trip < end; trip++) {
            if (plan.rank(trip) == window.rank()) {
                reducer.add(token, own.memory(), own.at(plan.row(trip)));
            } else {
                reducer.add(token, window.local(), channels[plan.rank(trip)].oldest());
            }
        }
        reducer.end(token);
        for (int trip = first; trip < end; trip++) {
            if (plan.rank(trip) != window.rank()) {
                channels[plan.rank(trip)].consume();
                unread[plan.rank(trip)]--;
            }
        }
    }

    private boolean canSend(int peer) {
        return unsent[peer] > 0 && channels[peer].credit() >= Math.min(chunk, unsent[peer]);
    }

    private boolean isUnfinished() {
        for (int peer : others) {
            if (unsent[peer] > 0 || unread[peer] > 0) {
                return true;
            }
        }
        return false;
    }

    private boolean isWaitingFor(int peer) {
        return (unsent[peer] > 0 && !canSend(peer)) || (unread[peer] > 0 && channels[peer].arrived() == 0);
    }

    private void pauseUnless(boolean moved, Phase phase) {
        if (moved) {
            exchange.peers.progress();
            return;
        }
        exchange.peers.pause();
        for (int peer : others) {
            if (exchange.peers.isLost(peer) && isWaitingFor(peer)) {
                throw exchange.peers.giveUp(peer, phase);
            }
        }
    }

    private int[][] tokensByRank(Plan plan) {
        int[] filled = new int[channels.length];
        int[][] tokens = new int[channels.length][];
        Arrays.setAll(tokens, peer -> new int[plan.tripsTo(peer)]);
        for (int token = 0; token < plan.tokens(); token++) {
            for (int trip = plan.firstTrip(token); trip < plan.firstTrip(token + 1); trip++) {
                tokens[plan.rank(trip)][filled[plan.rank(trip)]++] = token;
            }
        }
        return tokens;
    }

    @Override
    public MemorySegment area(Area area, long bytes) {
        return areas.computeIfAbsent(area, _ -> new GrowingBuffer()).atLeast(bytes);
    }

    @Override
    public void close() {
        areas.values().forEach(GrowingBuffer::close);
    }
}
