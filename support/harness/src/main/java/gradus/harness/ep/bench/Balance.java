package gradus.harness.ep.bench;

import gradus.core.ep.EpOptions.Mode;
import gradus.core.ep.RoutingLoad;
import gradus.core.ep.inputs.BalancedBatch;
import gradus.core.ep.inputs.BatchSource;
import java.util.List;
import java.util.Locale;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * What spare experts did to the ranks' load. That load counts a row for each token and expert, in either mode, since
 * that is what the experts compute. The components are JSON keys.
 *
 * @param logicalExperts the model's expert in each place, rank by rank
 */
public record Balance(
        List<Long> loadBefore,
        double imbalanceBefore,
        List<Long> loadAfter,
        double imbalanceAfter,
        List<Integer> logicalExperts) {

    /** Null for a batch that was not balanced. */
    static @Nullable Balance of(BatchSource source) {
        if (!(source instanceof BalancedBatch balanced)) {
            return null;
        }
        long[] before = balanced.original().traffic().rowsPerRank(Mode.LOW_LATENCY);
        long[] after = balanced.traffic().rowsPerRank(Mode.LOW_LATENCY);
        return new Balance(
                EpLoad.boxed(before),
                RoutingLoad.imbalance(before),
                EpLoad.boxed(after),
                RoutingLoad.imbalance(after),
                IntStream.range(0, source.experts())
                        .mapToObj(source.replicas()::logicalExpert)
                        .toList());
    }

    String describe() {
        return String.format(
                Locale.ROOT,
                "Balancing took the busiest rank from %.2f to %.2f times the mean load,"
                        + " with a row counted for each expert.",
                imbalanceBefore,
                imbalanceAfter);
    }
}
