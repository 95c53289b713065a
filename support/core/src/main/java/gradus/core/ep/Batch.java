package gradus.core.ep;

import gradus.core.BadInputException;
import gradus.core.ep.EpOptions.Mode;
import java.lang.foreign.Arena;
import java.util.List;

/**
 * The input of a layer: every rank's BF16 tokens, and where they go. It views the rows and owns nothing.
 *
 * @param experts on all ranks together
 * @param tokens by rank; the counts may differ, and may be zero
 * @param routings by rank
 */
public record Batch(int experts, List<Rows> tokens, List<Routing> routings) {

    public Batch {
        tokens = List.copyOf(tokens);
        routings = List.copyOf(routings);
        var _ = new Placement(tokens.size(), experts);
        if (routings.size() != tokens.size()) {
            throw new BadInputException(tokens.size() + " ranks need as many routings, not " + routings.size() + ".");
        }
        for (int rank = 0; rank < tokens.size(); rank++) {
            Rows x = tokens.get(rank);
            Routing routing = routings.get(rank);
            x.requireBf16("Rank " + rank + "'s tokens", tokens.getFirst().hidden());
            if (routing.tokens() != x.count()
                    || routing.topK() != routings.getFirst().topK()) {
                throw new BadInputException(
                        "Rank " + rank + " needs top-" + routings.getFirst().topK() + " routing for " + x.count()
                                + " tokens, but has top-" + routing.topK() + " for " + routing.tokens() + ".");
            }
            routing.validate(rank, experts);
        }
    }

    public int ranks() {
        return tokens.size();
    }

    public int hidden() {
        return tokens.getFirst().hidden();
    }

    public int topK() {
        return routings.getFirst().topK();
    }

    /** The smallest shape that holds this batch in this mode. */
    public EpShape shape(Mode mode) {
        return new RoutingLoad(experts, routings, hidden()).shape(mode);
    }

    /** Rows of zeros shaped like the tokens, for the output. */
    public List<Rows> allocateOutput(Arena arena) {
        return tokens.parallelStream()
                .map(x -> Rows.allocate(arena, x.count(), x.hidden(), RowFormat.BF16))
                .toList();
    }
}
