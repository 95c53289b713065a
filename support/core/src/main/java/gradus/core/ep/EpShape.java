package gradus.core.ep;

import gradus.core.BadInputException;
import gradus.core.ep.EpOptions.Mode;
import java.io.Serializable;
import java.util.List;

/**
 * The sizes that a job is prepared for. It serves any batch that stays within them.
 *
 * @param maxTokens the most that any rank sends
 * @param maxRows the most that any rank receives
 */
public record EpShape(int ranks, int experts, int hidden, int topK, int maxTokens, int maxRows)
        implements Serializable {

    public EpShape {
        LayerLimits.require(ranks, experts, hidden, topK, maxTokens);
        LayerLimits.within("The rows that a rank receives", maxRows, 0, LayerLimits.ARRAY / topK);
    }

    public Placement placement() {
        return new Placement(ranks, experts);
    }

    /** Refuses a batch that this shape does not hold, or an output that is not shaped like its tokens. */
    public void requireFits(Batch batch, Mode mode, List<Rows> out) {
        EpShape needed = batch.shape(mode);
        int tokens = Math.min(maxTokens, needed.maxTokens), rows = Math.min(maxRows, needed.maxRows);
        if (!needed.equals(new EpShape(ranks, experts, hidden, topK, tokens, rows))) {
            throw new BadInputException("This batch needs " + needed + ", but the job was prepared for " + this + ".");
        }
        if (!counts(out).equals(counts(batch.tokens()))) {
            throw new BadInputException(
                    "The output must have " + counts(batch.tokens()) + " rows by rank, not " + counts(out) + ".");
        }
        out.forEach(rank -> rank.requireBf16("The output", hidden));
    }

    private static List<Integer> counts(List<Rows> byRank) {
        return byRank.stream().map(Rows::count).toList();
    }
}
