package gradus.mpi.internal.ep;

import gradus.core.ep.Routing;
import gradus.core.ep.Rows;

/** One rank's way to get tokens to their experts, and the results back. All ranks make the same calls together. */
public abstract class MessagePath {
    /** Room for all the rows that may arrive. */
    public final Rows inbox;

    /** Room for their results, in the same order. It may be the inbox. */
    public final Rows results;

    protected MessagePath(Rows inbox, Rows results) {
        this.inbox = inbox;
        this.results = results;
    }

    /** Fills the start of the inbox, and returns the local experts of those rows. */
    public abstract Routing dispatch(Rows x, Routing routing);

    public abstract void combine(Rows out);

    /** Host memory of the inbox's shape. Unless it is the inbox, it is spare between the calls. */
    public Rows hostInbox() {
        return inbox;
    }
}
