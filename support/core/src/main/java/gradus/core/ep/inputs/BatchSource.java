package gradus.core.ep.inputs;

import gradus.core.ep.Batch;
import gradus.core.ep.Replicas;
import gradus.core.ep.Routing;
import gradus.core.ep.RoutingLoad;
import gradus.core.ep.RowFormat;
import gradus.core.ep.Rows;
import java.io.Serializable;
import java.lang.foreign.Arena;
import java.util.List;

/** Where a batch comes from. The routing is small and comes first, so that a run is sized before any token exists. */
public interface BatchSource extends Serializable {

    int experts();

    int hidden();

    /** A router's name, the folder or the log. */
    String origin();

    /** By rank. */
    List<Routing> routings();

    /** Writes one rank's tokens. Several ranks may be filled at once. */
    void fill(int rank, Rows tokens);

    /** What a user should know about this batch, a sentence or two each. */
    default List<String> notes() {
        return List.of();
    }

    /** Which of the model's experts the routings' ids stand for. */
    default Replicas replicas() {
        return Replicas.NONE;
    }

    default RoutingLoad traffic() {
        return new RoutingLoad(experts(), routings(), hidden(), replicas());
    }

    /** A sentence for each file whose values changed seriously on their way into float32. */
    default List<String> losses() {
        return List.of();
    }

    default Batch load(Arena arena) {
        List<Routing> routings = routings();
        List<Rows> tokens = routings.parallelStream()
                .map(routing -> Rows.allocate(arena, routing.tokens(), hidden(), RowFormat.BF16))
                .toList();
        for (int rank = 0; rank < tokens.size(); rank++) {
            fill(rank, tokens.get(rank));
        }
        return new Batch(experts(), tokens, routings, replicas());
    }
}
