package gradus.core.ep;

/**
 * What dispatch brought to one rank. In normal mode a row is a token, ordered by source rank and then token, with all
 * its slots: a local expert id and its weight, or -1 and 0. In low-latency mode a row is a token for one expert,
 * ordered by expert, source rank and token, with one slot: the local id and 1.
 */
public record Arrivals(Rows rows, Routing routing) {

    /** How many rows name each local expert. */
    public int[] tokensPerExpert(int localExperts) {
        return routing.tokensPerExpert(localExperts);
    }
}
