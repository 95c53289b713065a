package gradus.core.ep;

import gradus.core.BadInputException;

/** Which rank holds which expert: rank 0 the first {@link #localExperts}, rank 1 the next, and so on. */
public record Placement(int ranks, int experts) {

    public Placement {
        if (ranks < 1 || experts < 1 || experts % ranks != 0) {
            throw new BadInputException(experts + " experts cannot be divided evenly among " + ranks
                    + " ranks. Use at least one rank, and a positive multiple of the ranks as the experts.");
        }
    }

    /** The same experts, with each node of so many consecutive ranks as one rank. */
    public Placement inNodesOf(int ranksPerNode) {
        if (ranksPerNode < 1 || ranks % ranksPerNode != 0) {
            throw new BadInputException(ranks + " ranks do not make whole nodes of " + ranksPerNode + ".");
        }
        return new Placement(ranks / ranksPerNode, experts);
    }

    public int localExperts() {
        return experts / ranks;
    }

    public int rankOf(int expert) {
        return expert / localExperts();
    }

    public int localId(int expert) {
        return expert % localExperts();
    }

    public int globalId(int rank, int localId) {
        return rank * localExperts() + localId;
    }
}
