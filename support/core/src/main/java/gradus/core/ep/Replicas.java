package gradus.core.ep;

import gradus.core.BadInputException;
import java.io.Serializable;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;

/**
 * Which of the model's experts lies in each place on the ranks. The model's own experts are <em>logical</em>. The
 * places are <em>physical</em> experts, and they are all that dispatch and combine know. A hot logical expert may have
 * several physical ones, its replicas, which share its tokens. Immutable.
 *
 * {@snippet :
 * Replicas replicas = Replicas.balance(tokensPerExpert, ranks, 16);
 * Received received = buffer.dispatch(x, replicas.route(routing, buffer.rank()));
 * }
 */
public final class Replicas implements Serializable {
    /** Every expert lies once, in the place with its own number. */
    public static final Replicas NONE = new Replicas(new int[0]);

    /** By physical expert. */
    private final int[] logical;

    /** By logical expert: its physical ones. */
    private final int[][] physical;

    private Replicas(int[] logical) {
        this.logical = logical;
        int[] counts = new int[IntStream.of(logical).max().orElse(-1) + 1];
        IntStream.of(logical).forEach(expert -> counts[expert]++);
        physical = IntStream.of(counts).mapToObj(int[]::new).toArray(int[][]::new);
        for (int place = logical.length - 1; place >= 0; place--) {
            physical[logical[place]][--counts[logical[place]]] = place;
        }
    }

    /**
     * Adds {@code spare} places, fills them with replicas of the hottest experts, and arranges all the experts so that
     * every rank gets about as many tokens. The same arguments give the same answer on every rank.
     *
     * @param tokensPerExpert by logical expert, over all ranks: the load that is expected
     */
    public static Replicas balance(long[] tokensPerExpert, int ranks, int spare) {
        int experts = LayerLimits.within("The expert count", tokensPerExpert.length, 1, LayerLimits.WIDTH);
        LayerLimits.within("The rank count", ranks, 1, LayerLimits.RANKS);
        // With more spare places than this, a rank would hold some expert twice.
        int most = (int) Math.min(experts * (ranks - 1L), LayerLimits.WIDTH - experts);
        LayerLimits.within("The spare experts, for " + experts + " experts on " + ranks + " ranks,", spare, 0, most);
        if ((experts + spare) % ranks != 0) {
            throw new BadInputException(
                    experts + " experts and " + spare + " spare ones cannot be divided evenly among " + ranks
                            + " ranks. Use " + (spare + ranks - (experts + spare) % ranks) + " spare experts.");
        } else if (Arrays.stream(tokensPerExpert).anyMatch(tokens -> tokens < 0)) {
            throw new BadInputException("An expert's token count cannot be negative.");
        }
        return new Replicas(LoadBalancer.place(tokensPerExpert, ranks, spare));
    }

    /** Whether this is {@link #NONE}, which fits any number of experts. */
    public boolean isNone() {
        return logical.length == 0;
    }

    /** The model's experts. */
    public int logicalExperts() {
        return physical.length;
    }

    /** The model's experts and the spare ones together: the count to give to {@code EpConfig} or a {@link Batch}. */
    public int physicalExperts() {
        return logical.length;
    }

    /** Whose weights a physical expert has. */
    public int logicalExpert(int physicalExpert) {
        return isNone() ? physicalExpert : logical[physicalExpert];
    }

    /**
     * The same routing with physical ids in place of logical ones. An expert's tokens go to its replicas in turn, and
     * each rank begins with a different replica, so the shares are even with no communication.
     */
    public Routing route(Routing routing, int rank) {
        if (isNone()) {
            return routing;
        }
        routing.validate(rank, physical.length);
        int[] ids = routing.experts(), sent = new int[physical.length];
        for (int slot = 0; slot < ids.length; slot++) {
            if (ids[slot] != Routing.NONE) {
                int[] replicas = physical[ids[slot]];
                ids[slot] = replicas[Math.floorMod(rank + sent[ids[slot]]++, replicas.length)];
            }
        }
        return Routing.of(routing.topK(), ids, routing.weights());
    }

    /** The routings of all the ranks, in rank order. */
    public List<Routing> route(List<Routing> routings) {
        return IntStream.range(0, routings.size())
                .mapToObj(rank -> route(routings.get(rank), rank))
                .toList();
    }

    @Override
    public boolean equals(Object other) {
        return other instanceof Replicas replicas && Arrays.equals(logical, replicas.logical);
    }

    @Override
    public int hashCode() {
        return Arrays.hashCode(logical);
    }

    @Override
    public String toString() {
        return isNone() ? "none" : Arrays.toString(logical);
    }
}
