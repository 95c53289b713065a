package gradus.core.ep.layer;

import gradus.core.ep.Arrivals;
import gradus.core.ep.Routing;
import gradus.core.ep.Rows;

/**
 * One rank's part in a layer. The rungs differ in how these steps move rows, and in where the ranks run: one after
 * another, on threads, or in other processes. Every rank takes a step before any rank is asked for the next.
 */
@SuppressWarnings("NullAway.Init") // The job holds the steps to their order, so each finds what the one before it set.
public abstract class EpRank implements AutoCloseable {
    // This rank's tokens, where they go, and the rows for their sums. All are in host memory.
    protected Rows x;
    protected Routing routing;
    protected Rows out;

    public void load(Rows x, Routing routing, Rows out) {
        this.x = x;
        this.routing = routing;
        this.out = out;
    }

    /** Brings every token to the inboxes of the ranks that hold its experts. */
    public abstract void dispatch();

    /** The inbox after dispatch, in host memory. */
    public abstract Arrivals arrivals();

    /** Turns each row of the inbox into a result. */
    public abstract void runExperts();

    /** Brings the results back to their tokens, and sums each token's. */
    public abstract void combine();

    /** Brings the sums into the output, if they are not there already. */
    public void fetch() {}

    @Override
    public void close() {}
}
