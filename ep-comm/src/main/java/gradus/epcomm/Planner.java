package gradus.epcomm;

import gradus.core.BadInputException;
import gradus.core.ep.Labels;
import gradus.core.ep.Placement;
import gradus.core.ep.Plan;
import gradus.core.ep.Routing;
import gradus.core.ep.RowFormat;
import gradus.epcomm.Mover.Area;
import gradus.epcomm.Mover.Lines;
import java.lang.foreign.MemorySegment;
import java.util.Arrays;

/**
 * The part of a normal dispatch before any payload moves. Senders tell receivers their counts; receivers answer with
 * where each sender's rows begin; then the labels travel. One instance plans one dispatch.
 */
final class Planner {
    // The fields of the two messages.
    private static final int COUNT_OR_START = 0;
    private static final int NEEDED = 1;
    private static final int ROOM = 2;

    private final int rank;
    private final EpConfig config;
    private final Placement placement;
    private final SignalExchange exchange;
    private final Routing routing;
    private final Plan toRanks;
    private final int[] firstArrival;
    private final int[] expertCounts;
    private final int[] expertStarts;

    Planner(int rank, EpConfig config, SignalExchange exchange, Routing routing) {
        this.rank = rank;
        this.config = config;
        this.placement = config.placement();
        this.exchange = exchange;
        this.routing = routing;
        this.toRanks = Plan.toRanks(routing, placement);
        this.firstArrival = new int[config.ranks + 1];
        this.expertCounts = new int[placement.localExperts()];
        this.expertStarts = new int[placement.localExperts() + 1];
    }

    /** Plans for an output of exactly {@code fixedRows} rows, or if that is 0, of as many as arrive. */
    Handle plan(RowFormat format, int fixedRows, Mover mover, GrowingBuffer outgoing) {
        long needed = exchange.collective(() -> {
            sendCounts(format);
            return sendOffsets(fixedRows > 0 ? fixedRows : config.receivedRows);
        });
        // Every rank has heard of any overflow, so all refuse together and stay in step.
        for (int peer = 0; peer < config.ranks; peer++) {
            if (exchange.field(peer, NEEDED) > exchange.field(peer, ROOM)) {
                throw new BadInputException("Rank " + peer + " would receive " + exchange.field(peer, NEEDED)
                        + " rows, but has room for " + exchange.field(peer, ROOM)
                        + ". Raise worstRows if it is given, or else maxReceivedRows.");
            }
        }
        return exchange.collective(() -> sendLabels(fixedRows > 0 ? fixedRows : (int) needed, mover, outgoing));
    }

    private void sendCounts(RowFormat format) {
        int[] tokensPerExpert = routing.tokensPerExpert(placement.experts());
        for (int peer = 0; peer < config.ranks; peer++) {
            exchange.setField(peer, COUNT_OR_START, toRanks.tripsTo(peer));
            for (int local = 0; local < expertCounts.length; local++) {
                exchange.setForExpert(peer, local, tokensPerExpert[placement.globalId(peer, local)]);
            }
        }
        exchange.run(Phase.COUNTS, SignalExchange.subject(0, format));
    }

    /** Prefix sums over the sources. They are 64-bit until the room is known to be enough; returns the rows needed. */
    private long sendOffsets(int room) {
        long arrivals = 0, grouped = 0;
        for (int peer = 0; peer < config.ranks; peer++) {
            exchange.setField(peer, COUNT_OR_START, arrivals);
            arrivals += exchange.field(peer, COUNT_OR_START);
            firstArrival[peer + 1] = (int) arrivals;
        }
        for (int local = 0; local < expertCounts.length; local++) {
            long count = 0;
            for (int peer = 0; peer < config.ranks; peer++) {
                exchange.setForExpert(peer, local, (int) (grouped + count));
                count += exchange.forExpert(peer, local);
            }
            grouped += Math.ceilDiv(count, config.expertAlignment) * config.expertAlignment;
            expertCounts[local] = (int) count;
            expertStarts[local + 1] = (int) grouped;
        }
        long needed = config.expanded ? grouped : arrivals;
        for (int peer = 0; peer < config.ranks; peer++) {
            exchange.setField(peer, NEEDED, needed);
            exchange.setField(peer, ROOM, room);
        }
        exchange.run(Phase.OFFSETS, 0);
        return needed;
    }

    private Handle sendLabels(int rows, Mover mover, GrowingBuffer outgoing) {
        // Both plans read the offsets now, because sending the labels is the next exchange.
        long id = exchange.number();
        int[] firstAtRank = new int[config.ranks], firstAtExpert = new int[config.expanded ? placement.experts() : 0];
        Arrays.setAll(firstAtRank, peer -> (int) exchange.field(peer, COUNT_OR_START));
        Arrays.setAll(firstAtExpert, expert -> exchange.forExpert(placement.rankOf(expert), placement.localId(expert)));
        Plan trips = toRanks.startingAt(firstAtRank);
        Route route = new Route(trips, firstArrival, trips, null);

        Labels sent = Labels.numbered(routing), got = Labels.numbered(route.arrivals(), config.topK());
        long pitch = sent.pitch(), bytes = route.arrivals() * pitch;
        MemorySegment in = mover.area(Area.LABELS, bytes);
        // The rows go through the same copy as the labels. It makes virtual calls once it has seen heap memory too.
        MemorySegment out = outgoing.atLeast(routing.tokens() * pitch).copyFrom(sent.memory());
        mover.scatter(route, new Lines(out, pitch, pitch), new Lines(in, pitch, pitch));
        got.memory().copyFrom(in.asSlice(0, bytes));
        Routing arrived = got.readBy(rank, placement, route.arrivals());

        Routing byRow;
        int[] arrivalOfRow = {};
        if (config.expanded) {
            Plan expansion = Plan.toExperts(arrived, new Placement(1, expertCounts.length))
                    .startingAt(expertStarts);
            Plan toRows = Plan.toExperts(routing, placement).startingAt(firstAtExpert);
            route = new Route(trips, firstArrival, toRows, expansion);
            byRow = byRow(expansion, rows);
            arrivalOfRow = expansion.tokensByRow(rows);
        } else {
            byRow = padded(arrived, rows);
        }
        return new Handle(id, route, arrived, byRow, got.sourceTokens(), expertCounts, expertStarts, arrivalOfRow);
    }

    /** Adds spare rows, which name no expert. */
    private static Routing padded(Routing arrived, int rows) {
        if (rows == arrived.tokens()) {
            return arrived;
        }
        int[] ids = Arrays.copyOf(arrived.experts(), rows * arrived.topK());
        Arrays.fill(ids, arrived.tokens() * arrived.topK(), ids.length, Routing.NONE);
        return Routing.of(arrived.topK(), ids, Arrays.copyOf(arrived.weights(), ids.length));
    }

    /** In the expanded layout a row has one slot, which in a padding or spare row names no expert. */
    private static Routing byRow(Plan expansion, int rows) {
        int[] ids = new int[rows];
        float[] weights = new float[rows];
        Arrays.fill(ids, Routing.NONE);
        for (int trip = 0; trip < expansion.trips(); trip++) {
            ids[expansion.row(trip)] = expansion.destination(trip);
            weights[expansion.row(trip)] = expansion.weight(trip);
        }
        return Routing.of(1, ids, weights);
    }
}
