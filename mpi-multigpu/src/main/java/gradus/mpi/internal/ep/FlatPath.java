package gradus.mpi.internal.ep;

import static java.lang.foreign.MemorySegment.ofArray;
import static java.util.Objects.requireNonNull;

import gradus.core.ep.EpOptions;
import gradus.core.ep.EpOptions.Mode;
import gradus.core.ep.EpShape;
import gradus.core.ep.Placement;
import gradus.core.ep.Routing;
import gradus.core.ep.RowFormat;
import gradus.core.ep.Rows;
import gradus.ranks.comm.Collectives;
import gradus.ranks.comm.Communicator;
import gradus.ranks.comm.Request;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Normal mode in one hop: counts, then labels and rows, straight to each rank that wants a token. Every source's rows
 * are one part of the inbox, so they arrive in order with no sorting.
 */
final class FlatPath implements Route {
    private record Plan(Trips trips, Parts incoming) {}

    private final Communicator group;
    private final Processor processor;
    private final Placement placement;
    private final Exchange exchange;
    private final Rows inbox;
    private final Rows results;
    private @Nullable Plan plan;

    FlatPath(Communicator group, Processor processor, EpShape shape, EpOptions options) {
        this.group = group;
        this.processor = processor;
        placement = shape.placement();
        exchange = new Exchange(group, processor, options, Trips.most(shape, Mode.NORMAL), shape.maxRows());
        inbox = processor.staging(shape.maxRows(), options.format());
        results = options.format() == RowFormat.BF16 ? inbox : processor.staging(shape.maxRows(), RowFormat.BF16);
    }

    @Override
    public Rows inbox() {
        return inbox;
    }

    @Override
    public Rows results() {
        return results;
    }

    @Override
    public Routing dispatch(Rows x, Routing routing) {
        Trips trips = Trips.of(Mode.NORMAL, routing, placement, group.rank());
        Parts out = trips.parts(), in = new Parts(Collectives.swap(group, out.counts()));
        plan = new Plan(trips, in);

        int[] tokens = trips.sortedTokens();
        Labels sent = new Labels(routing.topK(), out.total()), got = new Labels(routing.topK(), in.total());
        for (int rank = 0; rank < group.size(); rank++) {
            for (int row = out.start(rank); row < out.start(rank + 1); row++) {
                sent.set(row, routing, tokens[row], placement, rank);
            }
        }
        long pitch = (long) routing.topK() * Integer.BYTES;
        Request ids = Exchange.start(group, ofArray(sent.ids()), out, ofArray(got.ids()), in, pitch);
        Request weights = Exchange.start(group, ofArray(sent.weights()), out, ofArray(got.weights()), in, pitch);
        exchange.send(x, tokens, out, inbox, in);
        group.all(List.of(ids, weights)).await();
        return got.routing();
    }

    /** The inbox's rows by the rank that they came from. */
    Parts sources() {
        return requireNonNull(plan).incoming;
    }

    @Override
    public void combine(Rows out) {
        Trips trips = requireNonNull(plan).trips;
        processor.sum(exchange.sendBack(results, plan.incoming, trips.parts()), trips.terms(trips.sortedRows()), out);
    }
}
