package gradus.epcomm;

import gradus.epcomm.Route.Fanout;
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
    private final Exchange exchange;
    private final int chunk;
    private final Channel[] channels;

    /** The other ranks, starting from the next one, so that the ranks do not all serve the same peer first. */
    private final int[] others;

    // By peer: the lines of this call that are still to go out, and still to come in.
    private final int[] unsent;
    private final int[] unread;

    private final Map<Area, Scratch> areas = new EnumMap<>(Area.class);

    RingPath(Window window, EpConfig config, Exchange exchange) {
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
        int[][] tokensFor = tokensByRank(route.trips());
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
                    land(route, firstArrival[peer + 1] - unread[peer]--, window.local(), channel.oldest(), into);
                    channel.consume();
                    moved = true;
                }
            }
            // Tokens that stay here need no ring. They keep pace with the rest, which has just brought them into the
            // cache.
            for (; kept < own.length && own[kept] <= newestToken; kept++) {
                land(route, firstArrival[window.rank()] + kept, from.memory(), from.at(own[kept]), into);
            }
            pauseUnless(moved, Phase.ROWS);
        }
        for (; kept < own.length; kept++) {
            land(route, firstArrival[window.rank()] + kept, from.memory(), from.at(own[kept]), into);
        }
    }

    @Override
    public void gather(Route route, Lines from, Reducer reducer, Phase phase, long subject, Area staging) {
        exchange.run(phase, subject);
        int[] firstArrival = route.firstArrival();
        Fanout trips = route.trips();
        Arrays.setAll(unsent, peer -> firstArrival[peer + 1] - firstArrival[peer]);
        countByRank(trips, unread);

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
            for (int n = chunk; n > 0 && token < route.tokens() && hasReturned(trips, token); n--) {
                reduce(trips, token++, from, reducer);
                moved = true;
            }
            pauseUnless(moved, phase);
        }
    }

    private void land(Route route, int arrival, MemorySegment memory, long offset, Lines into) {
        Fanout landings = route.landings();
        for (int i = landings.first()[arrival]; i < landings.first()[arrival + 1]; i++) {
            MemorySegment.copy(memory, offset, into.memory(), into.at(landings.row()[i]), into.bytes());
        }
    }

    private boolean hasReturned(Fanout trips, int token) {
        for (int i = trips.first()[token]; i < trips.first()[token + 1]; i++) {
            if (trips.rank()[i] != window.rank() && channels[trips.rank()[i]].arrived() == 0) {
                return false;
            }
        }
        return true;
    }

    private void reduce(Fanout trips, int token, Lines own, Reducer reducer) {
        int first = trips.first()[token], end = trips.first()[token + 1];
        reducer.begin(token);
        for (int i = first; i < end; i++) {
            if (trips.rank()[i] == window.rank()) {
                reducer.add(own.memory(), own.at(trips.row()[i]));
            } else {
                reducer.add(window.local(), channels[trips.rank()[i]].oldest());
            }
        }
        reducer.end(token);
        for (int i = first; i < end; i++) {
            if (trips.rank()[i] != window.rank()) {
                channels[trips.rank()[i]].consume();
                unread[trips.rank()[i]]--;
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

    private int[][] tokensByRank(Fanout trips) {
        int[] counts = new int[channels.length];
        countByRank(trips, counts);
        int[][] tokens = new int[channels.length][];
        Arrays.setAll(tokens, peer -> new int[counts[peer]]);
        for (int token = trips.items() - 1; token >= 0; token--) {
            for (int i = trips.first()[token]; i < trips.first()[token + 1]; i++) {
                tokens[trips.rank()[i]][--counts[trips.rank()[i]]] = token;
            }
        }
        return tokens;
    }

    private static void countByRank(Fanout trips, int[] counts) {
        Arrays.fill(counts, 0);
        for (int rank : trips.rank()) {
            counts[rank]++;
        }
    }

    @Override
    public MemorySegment area(Area area, long bytes) {
        return areas.computeIfAbsent(area, _ -> new Scratch()).atLeast(bytes);
    }

    @Override
    public void close() {
        areas.values().forEach(Scratch::close);
    }
}
