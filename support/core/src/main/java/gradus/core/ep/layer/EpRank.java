package gradus.core.ep.layer;

import gradus.core.ep.Arrivals;
import gradus.core.ep.Routing;
import gradus.core.ep.Rows;

/**
 * One rank's part in a layer. The rungs differ in how these steps move rows, and in where the ranks run: one after
 * another, on threads, or in other processes. Every rank takes a step before any rank is asked for the next.
 */
public interface EpRank extends AutoCloseable {

    /** Takes this rank's tokens and their routing, and the rows for its output. All three are in host memory. */
    void load(Rows x, Routing routing, Rows out);

    /** Brings every token to the inboxes of the ranks that hold its experts. */
    void dispatch();

    /** Turns each row of the inbox into a result. */
    void runExperts();

    /** Brings the results back to their tokens, and sums each token's. */
    void combine();

    /** The inbox after dispatch, in host memory. */
    Arrivals arrivals();

    /** Brings the sums into the output, if they are not there already. */
    default void fetch() {}

    /** All the bytes that this rank has written into other ranks' memory, or read there, with no message. */
    default long sharedBytes() {
        return 0;
    }

    /** What this rank runs on, in a few words; empty for a processor core. */
    default String device() {
        return "";
    }

    @Override
    default void close() {}
}
