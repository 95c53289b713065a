package gradus.core.ep;

import gradus.core.ep.EpOptions.Mode;
import java.util.Arrays;
import java.util.List;
import java.util.LongSummaryStatistics;
import java.util.stream.LongStream;

/** What a routing makes the ranks send and receive, worked out with no token in hand. */
public final class RoutingLoad {
    private final Placement placement;
    private final Replicas replicas;
    private final int hidden;
    private final int topK;
    private final long[] tokensPerExpert;
    private final long[] tokensPerRank;
    private int maxTokens;
    private long tokens;
    private long tokensSent;

    public RoutingLoad(int experts, List<Routing> routings, int hidden, Replicas replicas) {
        this.hidden = hidden;
        this.replicas = replicas;
        topK = routings.getFirst().topK();
        LayerLimits.require(routings.size(), experts, hidden, topK, 0);
        placement = new Placement(routings.size(), experts);
        tokensPerExpert = new long[experts];
        tokensPerRank = new long[placement.ranks()];
        for (int source = 0; source < placement.ranks(); source++) {
            Routing routing = routings.get(source);
            routing.validate(source, experts);
            add(Plan.toRanks(routing, placement), routing.tokensPerExpert(experts));
        }
    }

    public RoutingLoad(int experts, List<Routing> routings, int hidden) {
        this(experts, routings, hidden, Replicas.NONE);
    }

    public EpShape shape(Mode mode) {
        long most = LongStream.of(rowsPerRank(mode)).max().orElseThrow();
        int maxRows = LayerLimits.within("The rows that a rank receives", most, 0, LayerLimits.ARRAY);
        return new EpShape(placement.ranks(), placement.experts(), hidden, topK, maxTokens, maxRows, replicas);
    }

    /** The most over the mean; 1 if there is no load at all. */
    public static double imbalance(long[] loads) {
        LongSummaryStatistics all = LongStream.of(loads).summaryStatistics();
        return all.getSum() == 0 ? 1 : all.getMax() / all.getAverage();
    }

    public int ranks() {
        return placement.ranks();
    }

    /** By logical expert, so an expert's replicas count together. */
    public long[] tokensPerExpert() {
        long[] tokens = new long[replicas.isNone() ? placement.experts() : replicas.logicalExperts()];
        for (int expert = 0; expert < tokensPerExpert.length; expert++) {
            tokens[replicas.logicalExpert(expert)] += tokensPerExpert[expert];
        }
        return tokens;
    }

    public long[] rowsPerRank(Mode mode) {
        if (mode == Mode.NORMAL) {
            return tokensPerRank.clone();
        }
        long[] rows = new long[placement.ranks()];
        for (int expert = 0; expert < tokensPerExpert.length; expert++) {
            rows[placement.rankOf(expert)] += tokensPerExpert[expert];
        }
        return rows;
    }

    public long rows(Mode mode) {
        return LongStream.of(rowsPerRank(mode)).sum();
    }

    /** Dispatch must read each token that goes anywhere, and write each row that arrives. */
    public long dispatchBytes(EpOptions options) {
        return tokensSent * RowFormat.BF16.rowBytes(hidden)
                + rows(options.mode()) * options.format().rowBytes(hidden);
    }

    /** Combine must read each result, and write every token's sum. */
    public long combineBytes(EpOptions options) {
        return (rows(options.mode()) + tokens) * RowFormat.BF16.rowBytes(hidden);
    }

    private void add(Plan toRanks, int[] byExpert) {
        Arrays.setAll(tokensPerExpert, expert -> tokensPerExpert[expert] + byExpert[expert]);
        Arrays.setAll(tokensPerRank, rank -> tokensPerRank[rank] + toRanks.tripsTo(rank));
        maxTokens = Math.max(maxTokens, toRanks.tokens());
        tokens += toRanks.tokens();
        for (int token = 0; token < toRanks.tokens(); token++) {
            tokensSent += toRanks.firstTrip(token + 1) > toRanks.firstTrip(token) ? 1 : 0;
        }
    }
}
