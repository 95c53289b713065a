package gradus.epcomm;

import gradus.core.BadInputException;
import gradus.core.ep.Routing;
import gradus.core.ep.Rows;
import java.util.Objects;

/**
 * What a normal dispatch brought to one rank, and the handle for combining or repeating it. Rows are ordered by source
 * rank, then source token; in the expanded layout, by local expert first.
 *
 * <p>The rows lie in the buffer and last until its next normal dispatch, after which any use of them is refused.
 * Everything else, and the handle, lasts for good.
 */
public final class Received {
    final EpBuffer owner;
    final Handle handle;
    private final Rows rows;

    Received(EpBuffer owner, Handle handle, Rows rows) {
        this.owner = owner;
        this.handle = handle;
        this.rows = rows;
    }

    /** The rows, in the format in which they were sent. Experts may overwrite them with their results. */
    public Rows rows() {
        rows.lease().require();
        return rows;
    }

    /** The number of rows, with any padding and spare rows. */
    public int count() {
        return handle.rows();
    }

    /**
     * Each row's local experts and weights. A slot whose expert lives elsewhere holds -1 and 0, as do all the slots of
     * a padding or spare row. In the expanded layout a row has one slot.
     */
    public Routing routing() {
        return handle.byRow();
    }

    /** The tokens for a local expert. */
    public int tokensFor(int localExpert) {
        return handle.expertCounts()[localExpert];
    }

    /** The same, rounded up to the expert alignment. */
    public int alignedTokensFor(int localExpert) {
        return handle.expertStarts()[localExpert + 1] - handle.expertStarts()[localExpert];
    }

    /** In the expanded layout, where a local expert's rows begin. Padding follows them, and is zero. */
    public int firstRowOf(int localExpert) {
        if (!owner.config().expanded) {
            throw new BadInputException("Rows are grouped by expert only in the expanded layout. Set expanded(true).");
        }
        return handle.expertStarts()[Objects.checkIndex(localExpert, handle.expertCounts().length)];
    }

    /** The rank that sent a row; -1 for a padding or spare row. */
    public int sourceRank(int row) {
        int arrival = arrivalOf(row), rank = -1;
        while (handle.route().firstArrival()[rank + 1] <= arrival) {
            rank++;
        }
        return rank;
    }

    /** A row's index among its sender's tokens; -1 for a padding or spare row. */
    public int sourceToken(int row) {
        int arrival = arrivalOf(row);
        return arrival < 0 ? -1 : handle.sourceTokens()[arrival];
    }

    private int arrivalOf(int row) {
        Objects.checkIndex(row, count());
        if (owner.config().expanded) {
            return handle.arrivalOfRow()[row];
        }
        return row < handle.route().arrivals() ? row : -1;
    }
}
