package gradus.harness.ep.bench;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonInclude.Include;
import com.fasterxml.jackson.annotation.JsonUnwrapped;
import gradus.core.ep.EpOptions;
import gradus.core.ep.Placement;
import gradus.core.ep.Plan;
import gradus.core.ep.Routing;
import gradus.core.ep.RoutingLoad;
import gradus.core.ep.inputs.BatchSource;
import gradus.harness.results.Positive;
import java.util.List;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Where a layer's routing sends its tokens, which is the same for every variant. The components are JSON keys.
 *
 * @param rowsBetweenRanks the rows of one dispatch, by source and then by destination
 * @param ranksPerCell how many consecutive ranks share a row or a column of that map
 */
public record EpLoad(
        @JsonUnwrapped EpLayer layer,
        List<Long> tokensPerExpert,
        @Positive int ranksPerCell,
        List<List<Long>> rowsBetweenRanks,
        @JsonInclude(Include.NON_NULL) @Nullable Balance balance) {

    /** More cells a side could not be told apart in a chart, and thousands of ranks would need millions. */
    private static final int MOST_CELLS = 64;

    public EpLoad {
        int side = Math.ceilDiv(layer.ranks(), ranksPerCell);
        if (tokensPerExpert.size() != layer.experts()
                || rowsBetweenRanks.size() != side
                || rowsBetweenRanks.stream().anyMatch(row -> row.size() != side)) {
            throw new IllegalArgumentException("the counts do not fit the layer's experts and ranks");
        }
    }

    public static EpLoad of(BatchSource source, EpOptions options) {
        List<Routing> routings = source.routings();
        Placement placement = new Placement(routings.size(), source.experts());
        int each = Math.ceilDiv(placement.ranks(), MOST_CELLS), cells = Math.ceilDiv(placement.ranks(), each);
        long[][] rows = new long[cells][cells];
        for (int from = 0; from < placement.ranks(); from++) {
            Plan plan = Plan.of(options.mode(), routings.get(from), placement);
            for (int trip = 0; trip < plan.trips(); trip++) {
                rows[from / each][plan.rank(trip) / each]++;
            }
        }
        RoutingLoad traffic = source.traffic();
        return new EpLoad(
                EpLayer.of(source, traffic, options),
                boxed(traffic.tokensPerExpert()),
                each,
                Stream.of(rows).map(EpLoad::boxed).toList(),
                Balance.of(source));
    }

    static List<Long> boxed(long[] counts) {
        return LongStream.of(counts).boxed().toList();
    }
}
