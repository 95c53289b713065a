package gradus.epcomm;

import gradus.core.ep.Routing;
import gradus.core.ep.Rows;
import java.util.Objects;

/**
 * What a low-latency dispatch brought to one rank, and the handle for combining it: a row for each token and local
 * expert, with no gaps, ordered by expert, then source rank, then source token.
 *
 * <p>The rows lie in the buffer and outlast one more low-latency dispatch, so two batches can be in flight. Everything
 * else, and the handle, lasts for good.
 */
public final class ExpertRows {
    final LowLatency owner;

    /** The number of the exchange that sent it, the same on every rank. */
    final long id;

    /** The routing of this rank's own tokens. */
    final Routing sent;

    final Packing packing;
    private final Rows rows;

    ExpertRows(LowLatency owner, long id, Routing sent, Packing packing, Rows rows) {
        this.owner = owner;
        this.id = id;
        this.sent = sent;
        this.packing = packing;
        this.rows = rows;
    }

    /** All the rows. */
    public Rows rows() {
        rows.lease().require();
        return rows;
    }

    boolean isStale() {
        return rows.lease().hasEnded();
    }

    /** One local expert's rows. */
    public Rows rowsOf(int localExpert) {
        return rows().slice(firstRowOf(localExpert), tokensFor(localExpert));
    }

    public int count() {
        return rows.count();
    }

    public int firstRowOf(int localExpert) {
        return packing.firstRow(Objects.checkIndex(localExpert, packing.localExperts), 0);
    }

    public int tokensFor(int localExpert) {
        return packing.firstRow(localExpert + 1, 0) - firstRowOf(localExpert);
    }

    public int sourceRank(int row) {
        return packing.sourceRanks[row];
    }

    /** A row's index among its sender's tokens. */
    public int sourceToken(int row) {
        return packing.sourceTokens[row];
    }
}
