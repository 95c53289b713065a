package gradus.mpi.internal.ep;

import static java.util.Objects.requireNonNull;

import gradus.core.ep.EpOptions;
import gradus.core.ep.EpOptions.Mode;
import gradus.core.ep.EpShape;
import gradus.core.ep.LayerLimits;
import gradus.core.ep.Placement;
import gradus.core.ep.Routing;
import gradus.core.ep.Rows;
import gradus.ranks.comm.Collectives;
import gradus.ranks.comm.Communicator;
import java.lang.foreign.Arena;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Two hops, for a network that is slower than the memory inside a node. A token crosses the network once for each node
 * that wants it, to the rank that has the sender's place in its node. That rank forwards it through shared memory,
 * straight into its final rows. Combine retraces the path: the forwarder sums its node's results and sends one row back.
 *
 * <p>The ranks with one place in their nodes are a <em>rail</em>. The first hop is simply {@link FlatPath} on a rail, as
 * if each node were one rank with all of its experts.
 *
 * <p>Removes: the copies of a token that go to one node side by side, and all but 1/P of a rank's network peers.
 *
 * <p>The price: one more copy of each row, and one more rounding of each sum.
 *
 * <p>{@code ./gradus ep --variant mpi --ranks 8 --ranks-per-node 4}
 */
final class TwoHops implements Route {
    private final Processor processor;
    private final Mode mode;
    private final int nodes;
    private final FlatPath rail;
    private final Node node;

    /** The node's experts on the node's ranks. */
    private final Placement placement;

    /** A destination is a rank in normal mode, and an expert in low-latency mode. */
    private final int destinationsPerRank;

    private @Nullable Terms sums;

    TwoHops(Communicator world, Processor processor, EpShape shape, EpOptions options, Arena arena) {
        this.processor = processor;
        int perNode = options.ranksPerNode().orElseThrow(),
                place = world.rank() % perNode,
                first = world.rank() - place;
        mode = options.mode();
        nodes = world.size() / perNode;
        placement = new Placement(perNode, shape.experts() / nodes);
        destinationsPerRank = mode == Mode.NORMAL ? 1 : placement.localExperts();
        Communicator neighbours =
                world.subgroup(IntStream.range(first, first + perNode).toArray());
        node = new Node(neighbours, world.localSize() / perNode, processor, shape, options, arena);
        int[] onRail =
                IntStream.range(0, nodes).map(other -> other * perNode + place).toArray();
        rail = new FlatPath(world.subgroup(onRail), processor, railShape(shape, perNode), options);
    }

    /** The layer as a rail sees it. A forwarder gets no more than its rail has, and no more than its node receives. */
    static EpShape railShape(EpShape shape, int perNode) {
        int nodes = shape.ranks() / perNode;
        long rows = Math.min((long) nodes * shape.maxTokens(), (long) perNode * shape.maxRows());
        int most = LayerLimits.within("The rows that a rank forwards", rows, 0, LayerLimits.ARRAY);
        return new EpShape(nodes, shape.experts(), shape.hidden(), shape.topK(), shape.maxTokens(), most);
    }

    @Override
    public Rows inbox() {
        return node.inbox();
    }

    @Override
    public Rows results() {
        return node.results();
    }

    @Override
    public Routing dispatch(Rows x, Routing routing) {
        Routing landed = rail.dispatch(x, routing);
        Parts sources = rail.sources();
        Trips onward = Trips.of(mode, landed, placement, node.place());

        // Whoever has everybody's counts also knows that they are done with the last round's rows.
        long[] counts = Collectives.allGather(node.group(), count(onward, sources));
        int[] received = new int[destinationsPerRank];
        int[] next = firstRows(counts, received);

        int[] rows = new int[onward.count()];
        Labels label = new Labels(landed.topK(), 1);
        for (int source = 0; source < nodes; source++) {
            for (int token = sources.start(source); token < sources.start(source + 1); token++) {
                for (int trip = onward.first(token); trip < onward.first(token + 1); trip++) {
                    rows[trip] = next[onward.destination(trip) * nodes + source]++;
                    node.put(rows[trip], rail.inbox(), token);
                    if (mode == Mode.NORMAL) {
                        label.set(0, landed, token, placement, onward.destination(trip));
                        node.put(rows[trip], label);
                    }
                }
            }
        }
        sums = onward.terms(rows);
        node.meet();
        return mode == Mode.NORMAL ? node.labels(received[0]) : Labels.ofGroups(new Parts(received));
    }

    @Override
    public void combine(Rows out) {
        node.meet();
        Terms terms = requireNonNull(sums);
        processor.sum(
                node.resultsFor(terms.rows()),
                terms,
                rail.results().slice(0, rail.sources().total()));
        rail.combine(out);
    }

    @Override
    public long sharedBytes() {
        return node.bytes();
    }

    /** The rows that this forwarder has, by destination and then source node. */
    private long[] count(Trips onward, Parts sources) {
        long[] counts = new long[placement.ranks() * destinationsPerRank * nodes];
        for (int source = 0; source < nodes; source++) {
            int end = onward.first(sources.start(source + 1));
            for (int trip = onward.first(sources.start(source)); trip < end; trip++) {
                counts[onward.destination(trip) * nodes + source]++;
            }
        }
        return counts;
    }

    /**
     * Where this forwarder's rows begin, in the order of {@link #count}. Source ranks ascend by node and then by place,
     * so the forwarders take turns, and the inbox is what one hop would have made it.
     *
     * @param received is filled with the rows for each of this rank's own destinations
     */
    private int[] firstRows(long[] counts, int[] received) {
        int[] first = new int[counts.length / placement.ranks()];
        for (int rank = 0, cell = 0; rank < placement.ranks(); rank++) {
            for (int destination = 0, row = node.firstRowOf(rank); destination < destinationsPerRank; destination++) {
                int start = row;
                for (int source = 0; source < nodes; source++, cell++) {
                    for (int forwarder = 0; forwarder < placement.ranks(); forwarder++) {
                        if (forwarder == node.place()) {
                            first[cell] = row;
                        }
                        row += (int) counts[forwarder * first.length + cell];
                    }
                }
                if (rank == node.place()) {
                    received[destination] = row - start;
                }
            }
        }
        return first;
    }
}
