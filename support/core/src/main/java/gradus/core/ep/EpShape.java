package gradus.core.ep;

import java.io.Serializable;

/**
 * The sizes that a job is prepared for. It serves any batch that stays within them.
 *
 * @param maxTokens the most that any rank sends
 * @param maxRows the most that any rank receives
 * @param replicas which of the model's experts each id stands for
 */
public record EpShape(int ranks, int experts, int hidden, int topK, int maxTokens, int maxRows, Replicas replicas)
        implements Serializable {

    public EpShape {
        LayerLimits.require(ranks, experts, hidden, topK, maxTokens);
        LayerLimits.within("The rows that a rank receives", maxRows, 0, LayerLimits.ARRAY / topK);
    }

    public EpShape(int ranks, int experts, int hidden, int topK, int maxTokens, int maxRows) {
        this(ranks, experts, hidden, topK, maxTokens, maxRows, Replicas.NONE);
    }

    public Placement placement() {
        return new Placement(ranks, experts);
    }

    /** The most trips that one rank's tokens can make. */
    public int maxTrips(EpOptions.Mode mode) {
        return maxTokens * Math.min(topK, mode == EpOptions.Mode.NORMAL ? ranks : experts);
    }

    /** Whose weights the expert with this id has. */
    public int logicalExpert(int expert) {
        return replicas.logicalExpert(expert);
    }
}
