package gradus.core.ep;

import gradus.core.BadInputException;
import java.util.Arrays;

/**
 * Where one rank's tokens go, worked out from its routing alone. A token makes one <em>trip</em> to each rank that
 * holds any of its experts. Trips are numbered by token, then by destination. Immutable.
 */
public final class Layout {
    private final int[] tokensPerRank;
    private final int[] tokensPerExpert;
    private final int[] firstTrip;
    private final int[] destinations;

    private Layout(Routing routing, Placement placement) {
        tokensPerRank = new int[placement.ranks()];
        tokensPerExpert = new int[placement.experts()];
        firstTrip = new int[routing.tokens() + 1];
        destinations = new int[routing.tokens() * Math.min(routing.topK(), placement.ranks())];

        // A bit for each rank both removes repeats and sorts, with no branch that depends on the routing.
        long[] wanted = new long[Math.ceilDiv(placement.ranks(), Long.SIZE)];
        int trips = 0;
        for (int token = 0; token < routing.tokens(); token++) {
            for (int slot = 0; slot < routing.topK(); slot++) {
                int expert = routing.expert(token, slot);
                if (expert != Routing.NONE) {
                    tokensPerExpert[expert]++;
                    int rank = placement.rankOf(expert);
                    wanted[rank / Long.SIZE] |= 1L << rank;
                }
            }
            for (int word = 0; word < wanted.length; word++) {
                for (; wanted[word] != 0; wanted[word] &= wanted[word] - 1) {
                    int rank = word * Long.SIZE + Long.numberOfTrailingZeros(wanted[word]);
                    tokensPerRank[rank]++;
                    destinations[trips++] = rank;
                }
            }
            firstTrip[token + 1] = trips;
        }
    }

    /** Validates the routing of {@code rank}'s tokens and lays it out. */
    public static Layout of(Routing routing, Placement placement, int rank) {
        routing.validate(rank, placement.experts());
        return new Layout(routing, placement);
    }

    public int tokens() {
        return firstTrip.length - 1;
    }

    /** The tokens with at least one expert on this rank. */
    public int tokensForRank(int rank) {
        return tokensPerRank[rank];
    }

    public int tokensForExpert(int expert) {
        return tokensPerExpert[expert];
    }

    /** For each node of consecutive ranks, the tokens with at least one expert there. */
    public int[] tokensPerNode(int ranksPerNode) {
        if (ranksPerNode < 1 || tokensPerRank.length % ranksPerNode != 0) {
            throw new BadInputException(
                    tokensPerRank.length + " ranks do not make whole nodes of " + ranksPerNode + ".");
        }
        int[] counts = new int[tokensPerRank.length / ranksPerNode];
        for (int token = 0; token < tokens(); token++) {
            for (int trip = firstTrip[token], previous = -1; trip < firstTrip[token + 1]; trip++) {
                int node = destinations[trip] / ranksPerNode;
                counts[node] += node == previous ? 0 : 1;
                previous = node;
            }
        }
        return counts;
    }

    public boolean isTokenInRank(int token, int rank) {
        return Arrays.binarySearch(destinations, firstTrip[token], firstTrip[token + 1], rank) >= 0;
    }

    public int trips() {
        return firstTrip[tokens()];
    }

    /** A token's trips run from {@code firstTrip(token)} up to {@code firstTrip(token + 1)}. */
    public int firstTrip(int token) {
        return firstTrip[token];
    }

    public int destination(int trip) {
        return destinations[trip];
    }
}
