package gradus.epcomm;

import gradus.core.ep.Plan;
import gradus.epcomm.channel.Window;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.List;

/**
 * The direct path: once the counts are known, every row's final place is known, so nothing needs a queue. Dispatch
 * reads a token once and writes it straight into each receiver's output. Combine reads the rows where the experts left
 * them.
 *
 * <p>Removes: the ring path's second copy, and its signal for every chunk. A call now meets its peers only at its ends.
 *
 * <p>Next bottleneck: memory bandwidth. The price is that every rank exposes room for all that it may receive.
 *
 * <p>{@code ./gradus bench ep --variants threads,copy --path direct}
 */
final class DirectPath implements Mover {
    // The fields of combine's message: where this rank's lines lie.
    private static final int START = 0;
    private static final int PITCH = 1;

    private final Window window;
    private final EpConfig config;
    private final SignalExchange exchange;
    private final GrowingBuffer gathered = new GrowingBuffer();

    DirectPath(Window window, EpConfig config, SignalExchange exchange) {
        this.window = window;
        this.config = config;
        this.exchange = exchange;
    }

    @Override
    public void scatter(Route route, Lines from, Lines into) {
        Plan plan = route.toRows();
        List<LineWriter> peers = writersInto(into, route);
        // Tokens on the outside, so that a token comes from memory once and from the cache for its other trips.
        for (int token = 0, block = LineWriter.block(into.pitch()); token < plan.tokens(); token++) {
            for (int trip = plan.firstTrip(token); trip < plan.firstTrip(token + 1); trip++) {
                peers.get(plan.rank(trip)).put(plan.row(trip), from.memory(), from.at(token));
            }
            if ((token + 1) % block == 0 || token + 1 == plan.tokens()) {
                peers.forEach(LineWriter::flush);
            }
        }
        exchange.run(Phase.ROWS, 0); // Whoever has heard from everybody has all its rows.
    }

    /** One for each rank. An area lies at the same offset on every rank, so this rank's own says where. */
    List<LineWriter> writersInto(Lines area, Route route) {
        // In the expanded layout a rank's rows are cut up by expert, into runs that are too short to stream.
        boolean streams = route.expansion() == null
                && config.streams(area.at(route.toRows().trips()));
        List<LineWriter> writers = new ArrayList<>();
        for (int peer = 0; peer < config.ranks; peer++) {
            Lines inbox = new Lines(window.memoryOf(peer).asSlice(offsetOf(area)), area.pitch(), area.bytes());
            writers.add(new LineWriter(inbox, streams ? gathered : null));
        }
        return writers;
    }

    @Override
    public void gather(Route route, Lines from, Reducer reducer, Phase phase, long subject, Area staging) {
        Lines exposed = expose(from, route.arrivals(), staging);
        for (int peer = 0; peer < config.ranks; peer++) {
            exchange.setField(peer, START, offsetOf(exposed));
            exchange.setField(peer, PITCH, exposed.pitch());
        }
        exchange.run(phase, subject);
        long[] starts = new long[config.ranks], pitches = new long[config.ranks];
        for (int peer = 0; peer < config.ranks; peer++) {
            starts[peer] = exchange.field(peer, START);
            pitches[peer] = exchange.field(peer, PITCH);
        }

        Plan plan = route.toRanks();
        for (int token = 0; token < plan.tokens(); token++) {
            reducer.begin(token);
            for (int trip = plan.firstTrip(token); trip < plan.firstTrip(token + 1); trip++) {
                int peer = plan.rank(trip);
                reducer.add(token, window.memoryOf(peer), starts[peer] + plan.row(trip) * pitches[peer]);
            }
            reducer.end(token);
        }
        exchange.run(Phase.RELEASE, 0); // Nobody may change its lines while a peer is reading them.
    }

    /** Whether the peers can read these lines where they are. */
    boolean isExposed(Lines lines) {
        return lines.memory().byteSize() == 0
                || window.local().asOverlappingSlice(lines.memory()).isPresent();
    }

    /** The lines themselves if peers can already see them, and otherwise a copy that they can. */
    private Lines expose(Lines from, int count, Area staging) {
        if (isExposed(from)) {
            return from;
        }
        Lines copy = new Lines(area(staging, count * from.bytes()), from.bytes(), from.bytes());
        for (int line = 0; line < count; line++) {
            MemorySegment.copy(from.memory(), from.at(line), copy.memory(), copy.at(line), from.bytes());
        }
        return copy;
    }

    private long offsetOf(Lines lines) {
        return lines.memory().address() - window.local().address();
    }

    @Override
    public MemorySegment area(Area area, long bytes) {
        MemoryMap.Region region = switch (area) {
            case LABELS -> config.map.labels;
            case RECEIVED -> config.map.received;
            case RESULTS -> config.map.results;
        };
        return region.all(window.local());
    }

    @Override
    public void close() {
        gathered.close();
    }
}
