package gradus.simd.ep;

import gradus.core.ep.EpOptions;
import gradus.core.ep.EpShape;
import gradus.core.ep.Layout;
import gradus.core.ep.Routing;
import gradus.core.ep.Rows;
import gradus.core.ep.layer.HostLayer;
import gradus.core.ep.layer.ResultSum;
import gradus.simd.SimdPacked;
import java.util.Arrays;

/**
 * Dispatch and combine from a plan. Counting and a prefix sum give every token its <em>stops</em>, the rows that it
 * will fill, before any row moves. After that no token depends on another, so they can go in any order and on any
 * thread.
 */
public abstract class PlannedLayer extends HostLayer {
    private static final int NO_STOP = -1;

    private final int topK = shape.topK();
    private final Layout[] layouts = new Layout[shape.ranks()];

    /** By source, then by destination: a rank in normal mode, an expert in low-latency mode. */
    private final int[][] nextRow = new int[shape.ranks()][lowLatency ? shape.experts() : shape.ranks()];

    // By source, then top-k places for each token, in the order in which its results are summed.
    private final int[][] stopRank = new int[shape.ranks()][shape.maxTokens() * topK];
    private final int[][] stopRow = new int[shape.ranks()][shape.maxTokens() * topK];

    protected PlannedLayer(EpShape shape, EpOptions options) {
        super(shape, options, new VectorRowKernels(), new SimdPacked());
        RowWarmUp.before(shape, options);
    }

    protected final int tokens(int source) {
        return batch().tokens().get(source).count();
    }

    /** Step 1, for each source: how much it sends to each destination. */
    protected final void count(int source) {
        layouts[source] = Layout.of(batch().routings().get(source), placement, source);
    }

    /** Step 2, once: the prefix sum that says where each source's rows begin at each destination. */
    protected final void reserve() {
        int destinationsPerRank = lowLatency ? placement.localExperts() : 1;
        for (int rank = 0; rank < layouts.length; rank++) {
            int row = 0;
            for (int to = rank * destinationsPerRank; to < (rank + 1) * destinationsPerRank; to++) {
                for (int source = 0; source < layouts.length; source++) {
                    nextRow[source][to] = row;
                    row += lowLatency ? layouts[source].tokensForExpert(to) : layouts[source].tokensForRank(to);
                }
            }
            inbox(rank).setCount(row);
        }
    }

    /** Step 3, for each source: its tokens' stops. */
    protected final void place(int source) {
        Routing routing = batch().routings().get(source);
        Layout layout = layouts[source];
        Arrays.fill(stopRank[source], NO_STOP);
        for (int token = 0; token < routing.tokens(); token++) {
            for (int i = 0, stop = token * topK; i < topK; i++, stop++) {
                int expert = routing.expert(token, i), trip = layout.firstTrip(token) + i;
                if (lowLatency && expert != Routing.NONE) {
                    stopRank[source][stop] = placement.rankOf(expert);
                    stopRow[source][stop] = nextRow[source][expert]++;
                    inbox(stopRank[source][stop]).label(stopRow[source][stop], expert);
                } else if (!lowLatency && trip < layout.firstTrip(token + 1)) {
                    stopRank[source][stop] = layout.destination(trip);
                    stopRow[source][stop] = nextRow[source][layout.destination(trip)]++;
                    inbox(stopRank[source][stop]).label(stopRow[source][stop], routing, token);
                }
            }
        }
    }

    /** Casts a token into its first stop, and copies it from there, while it is in the cache, to the others. */
    protected final void send(int source, int token) {
        Rows from = batch().tokens().get(source);
        int fromRow = token;
        for (int stop = token * topK; stop < (token + 1) * topK; stop++) {
            if (stopRank[source][stop] != NO_STOP) {
                Rows to = inbox(stopRank[source][stop]).rows();
                kernels.cast(from, fromRow, to, stopRow[source][stop]);
                if (from.format() != to.format()) {
                    from = to;
                    fromRow = stopRow[source][stop];
                }
            }
        }
    }

    /** Sums a token's results in one pass. */
    protected final void collect(int source, int token, ResultSum sum) {
        Routing routing = batch().routings().get(source);
        for (int i = 0, stop = token * topK; i < topK; i++, stop++) {
            if (stopRank[source][stop] != NO_STOP) {
                float weight = lowLatency ? routing.weight(token, i) : 1;
                sum.add(inbox(stopRank[source][stop]).results(), stopRow[source][stop], weight);
            }
        }
        sum.writeTo(out(source), token);
    }
}
