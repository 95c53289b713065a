package gradus.core.ep;

import java.util.stream.IntStream;

/** How many of one rank's tokens go to each rank, node and expert, worked out from its routing alone. Immutable. */
public final class Layout {
    private final Routing routing;
    private final Placement placement;
    private final Plan toRanks;
    private final int[] tokensPerExpert;

    private Layout(Routing routing, Placement placement) {
        this.routing = routing;
        this.placement = placement;
        toRanks = Plan.toRanks(routing, placement);
        tokensPerExpert = routing.tokensPerExpert(placement.experts());
    }

    /** Validates the routing of {@code rank}'s tokens and lays it out. */
    public static Layout of(Routing routing, Placement placement, int rank) {
        routing.validate(rank, placement.experts());
        return new Layout(routing, placement);
    }

    public int tokens() {
        return routing.tokens();
    }

    /** The tokens with at least one expert on this rank. */
    public int tokensForRank(int rank) {
        return toRanks.tripsTo(rank);
    }

    public int tokensForExpert(int expert) {
        return tokensPerExpert[expert];
    }

    /** For each node of consecutive ranks, the tokens with at least one expert there. */
    public int[] tokensPerNode(int ranksPerNode) {
        return Plan.toRanks(routing, placement.inNodesOf(ranksPerNode)).counts();
    }

    public boolean isTokenInRank(int token, int rank) {
        return IntStream.range(toRanks.firstTrip(token), toRanks.firstTrip(token + 1))
                .anyMatch(trip -> toRanks.rank(trip) == rank);
    }
}
