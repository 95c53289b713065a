package gradus.core.ep.inputs;

import gradus.core.ep.Replicas;
import gradus.core.ep.Routing;
import gradus.core.ep.RoutingLoad;
import gradus.core.ep.Rows;
import java.util.List;

/** Another source's batch, with its experts replicated and placed so as to even out its own load. */
public record BalancedBatch(BatchSource original, Replicas replicas) implements BatchSource {

    public static BalancedBatch of(BatchSource original, int spare) {
        RoutingLoad load = original.traffic();
        return new BalancedBatch(original, Replicas.balance(load.tokensPerExpert(), load.ranks(), spare));
    }

    @Override
    public int experts() {
        return replicas.physicalExperts();
    }

    @Override
    public int hidden() {
        return original.hidden();
    }

    @Override
    public String origin() {
        return original.origin();
    }

    @Override
    public List<String> notes() {
        return original.notes();
    }

    @Override
    public List<String> losses() {
        return original.losses();
    }

    @Override
    public List<Routing> routings() {
        return replicas.route(original.routings());
    }

    @Override
    public void fill(int rank, Rows tokens) {
        original.fill(rank, tokens);
    }
}
