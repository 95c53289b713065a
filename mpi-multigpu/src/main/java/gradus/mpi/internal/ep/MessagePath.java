package gradus.mpi.internal.ep;

import gradus.core.ep.Routing;
import gradus.core.ep.Rows;

/** One rank's way to get tokens to their experts, and the results back. All ranks make the same calls together. */
public interface MessagePath {

    /** Room for all the rows that may arrive. */
    Rows inbox();

    /** Host memory of the inbox's shape. Unless it is the inbox, it is spare between the calls. */
    default Rows hostInbox() {
        return inbox();
    }

    /** Room for their results, in the same order. It may be the inbox. */
    Rows results();

    /** Fills the start of the inbox, and returns those rows' labels. */
    Routing dispatch(Rows x, Routing routing);

    void combine(Rows out);

    /** See {@link gradus.core.ep.layer.EpRank#sharedBytes}. */
    default long sharedBytes() {
        return 0;
    }
}
