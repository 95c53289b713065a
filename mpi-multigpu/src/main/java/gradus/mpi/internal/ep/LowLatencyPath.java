package gradus.mpi.internal.ep;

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
import org.jspecify.annotations.Nullable;

/**
 * Low-latency mode in one hop: a row for each token and expert, sorted by expert. The counts then say what every row is
 * for, so no labels travel. They still go first, since MPI wants a place for each message before it arrives.
 *
 * <p>Rows land by source and then expert, and the receiver regroups them so that each expert has one matrix.
 */
final class LowLatencyPath implements Route {
    /** {@code homeward} has the inbox's row for each row that landed. */
    @SuppressWarnings("ArrayRecordComponent") // Never compared.
    private record Plan(Trips trips, Parts outgoing, Parts incoming, int[] homeward) {}

    private final Communicator group;
    private final Processor processor;
    private final Placement placement;
    private final Exchange exchange;
    private final Rows landing;
    private final Rows leaving;
    private final Rows inbox;
    private final Rows results;
    private @Nullable Plan plan;

    LowLatencyPath(Communicator group, Processor processor, EpShape shape, EpOptions options) {
        this.group = group;
        this.processor = processor;
        placement = shape.placement();
        int rows = shape.maxRows();
        exchange = new Exchange(group, processor, options, Trips.most(shape, Mode.LOW_LATENCY), rows);
        landing = processor.staging(rows, options.format());
        leaving = options.format() == RowFormat.BF16 ? landing : processor.staging(rows, RowFormat.BF16);
        inbox = processor.allocate(rows, options.format());
        results = processor.allocate(rows, RowFormat.BF16);
    }

    @Override
    public Rows inbox() {
        return inbox;
    }

    @Override
    public Rows landing() {
        return landing;
    }

    @Override
    public Rows results() {
        return results;
    }

    @Override
    public Routing dispatch(Rows x, Routing routing) {
        int experts = placement.localExperts();
        Trips trips = Trips.of(Mode.LOW_LATENCY, routing, placement, group.rank());
        Parts landed = new Parts(Collectives.swap(group, trips.parts().counts()));
        Parts out = trips.parts().merged(experts), in = landed.merged(experts);
        exchange.send(x, trips.sortedTokens(), out, landing, in);

        int[] inward = new int[in.total()], homeward = new int[in.total()], byExpert = new int[experts];
        for (int expert = 0, row = 0; expert < experts; expert++) {
            for (int source = 0; source < group.size(); source++) {
                int part = source * experts + expert;
                byExpert[expert] += landed.count(part);
                for (int from = landed.start(part); from < landed.start(part + 1); from++, row++) {
                    inward[row] = from;
                    homeward[from] = row;
                }
            }
        }
        processor.gather(landing, inward, inbox.slice(0, in.total()));
        plan = new Plan(trips, out, in, homeward);
        return Labels.ofGroups(new Parts(byExpert));
    }

    @Override
    public void combine(Rows out) {
        Trips trips = requireNonNull(plan).trips;
        processor.gather(results, plan.homeward, leaving.slice(0, plan.incoming.total()));
        processor.sum(exchange.sendBack(leaving, plan.incoming, plan.outgoing), trips.terms(trips.sortedRows()), out);
    }
}
