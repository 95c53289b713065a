package gradus.mpi.ep;

import gradus.core.ep.EpOptions;
import gradus.core.ep.EpOptions.Mode;
import gradus.core.ep.EpShape;
import gradus.core.ep.Labels;
import gradus.core.ep.Placement;
import gradus.core.ep.Plan;
import gradus.core.ep.Routing;
import gradus.core.ep.Rows;
import gradus.mpi.internal.ep.MessagePath;
import gradus.mpi.internal.ep.MpiRank;
import gradus.mpi.internal.ep.NodeMemory;
import gradus.mpi.internal.ep.RowProcessor;
import gradus.ranks.comm.Collectives;
import gradus.ranks.comm.Comm;
import gradus.ranks.comm.Parts;
import java.lang.foreign.Arena;
import java.util.Arrays;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Two hops, for a network that is slower than the memory inside a node. A token crosses the network once for each node
 * that wants it, to the rank that has the sender's local rank. That rank forwards it through shared memory, straight
 * into its final rows. Combine retraces the path: the forwarder sums its node's results and sends one row back.
 *
 * <p>The ranks with the same local rank are a <em>rail</em>. The first hop is simply {@link MpiEp.OneHop} on a rail, as
 * if each node were one rank with all of its experts.
 *
 * <p>Removes: the copies of a token that go to one node side by side, and all but 1/P of a rank's network peers.
 *
 * <p>The price: one more copy of each row, and one more rounding of each sum.
 *
 * <p>{@code ./gradus ep --variant mpi --ranks 8 --ranks-per-node 4}
 */
final class TwoHops extends MessagePath {
    private final RowProcessor processor;
    private final Mode mode;
    private final int nodes;
    private final MpiEp.OneHop rail;
    private final NodeMemory node;

    /** The node's experts on the node's ranks. */
    private final Placement placement;

    /** A destination is a rank in normal mode, and an expert in low-latency mode. */
    private final int destinationsPerRank;

    /** For each source node: the trips inside this node of the tokens that came from there. */
    private final Plan[] onward;

    TwoHops(Comm world, RowProcessor processor, EpShape shape, EpOptions options, Arena arena) {
        int perNode = options.ranksPerNode().orElseThrow(), localRank = world.rank() % perNode;
        NodeMemory shared = new NodeMemory(world, perNode, processor, shape, options, arena);
        super(shared.inbox(), shared.results());
        this.processor = processor;
        node = shared;
        mode = options.mode();
        nodes = world.size() / perNode;
        onward = new Plan[nodes];
        placement = new Placement(perNode, shape.experts() / nodes);
        destinationsPerRank = mode == Mode.NORMAL ? 1 : placement.localExperts();
        Comm onRail = world.subgroup(IntStream.range(0, nodes)
                .map(other -> other * perNode + localRank)
                .toArray());
        rail = new MpiEp.OneHop(onRail, processor, MpiRank.railShape(shape, perNode), options, Mode.NORMAL);
    }

    @Override
    public Routing dispatch(Rows x, Routing routing) {
        Routing forwarded = rail.dispatch(x, routing);
        Parts sources = rail.received;
        Arrays.setAll(
                onward,
                source -> Plan.of(mode, forwarded.slice(sources.starts()[source], sources.count(source)), placement));
        int[] incoming = assignRows();

        for (int source = 0; source < nodes; source++) {
            Plan plan = onward[source];
            for (int token = 0, railRow = sources.starts()[source]; token < plan.tokens(); token++, railRow++) {
                for (int trip = plan.firstTrip(token); trip < plan.firstTrip(token + 1); trip++) {
                    node.put(plan.row(trip), rail.inbox, railRow);
                    if (mode == Mode.NORMAL) {
                        node.putLabel(plan.row(trip), forwarded, railRow);
                    }
                }
            }
        }
        node.barrier();
        return mode == Mode.NORMAL
                ? node.labels(incoming[0]).readBy(node.localRank(), placement, incoming[0])
                : Labels.ofGroups(incoming, incoming.length);
    }

    /**
     * The forwarders pool their counts, and each takes the same prefix sum. Source ranks ascend by node and then by
     * local rank, so the forwarders take turns, and the inbox is what one hop would have made it.
     *
     * @return the rows for each of this rank's own destinations
     */
    private int[] assignRows() {
        int destinations = placement.ranks() * destinationsPerRank;
        long[] mine = Stream.of(onward)
                .flatMapToInt(plan -> IntStream.of(plan.counts()))
                .asLongStream()
                .toArray();
        // Whoever has everybody's counts also knows that they are done with the last round's rows.
        long[] counts = Collectives.allGather(node.group(), mine);

        int[][] firstRows = new int[nodes][destinations];
        int[] incoming = new int[destinationsPerRank];
        for (int receiver = 0, destination = 0; receiver < placement.ranks(); receiver++) {
            for (int local = 0, row = node.firstRowOf(receiver); local < destinationsPerRank; local++, destination++) {
                for (int source = 0; source < nodes; source++) {
                    for (int forwarder = 0; forwarder < placement.ranks(); forwarder++) {
                        int count = (int) counts[(forwarder * nodes + source) * destinations + destination];
                        if (forwarder == node.localRank()) {
                            firstRows[source][destination] = row;
                        }
                        incoming[local] += receiver == node.localRank() ? count : 0;
                        row += count;
                    }
                }
            }
        }
        Arrays.setAll(onward, source -> onward[source].startingAt(firstRows[source]));
        return incoming;
    }

    @Override
    public void combine(Rows out) {
        node.barrier();
        for (int source = 0; source < nodes; source++) {
            Rows sums = rail.received.of(rail.results, source);
            processor.sum(node.resultsFor(onward[source].rows()), onward[source], sums);
        }
        rail.combine(out);
    }
}
