package gradus.mpi.internal.ep;

import gradus.core.ep.Arrivals;
import gradus.core.ep.EpOptions;
import gradus.core.ep.EpShape;
import gradus.core.ep.Routing;
import gradus.core.ep.Rows;
import gradus.core.ep.layer.Step;
import gradus.ranks.comm.Communicator;
import java.io.Serializable;
import java.lang.foreign.Arena;

/** One rank's part in a layer. It is made, used and closed on that rank's own thread. */
public interface RankWork extends AutoCloseable {

    /** Travels to every rank, and they all call it together. The arena outlives the work. */
    interface Factory extends Serializable {
        RankWork open(Communicator world, EpShape shape, EpOptions options, Arena arena);
    }

    /** The tokens are in host memory, and {@link #fetch} brings the output there. */
    void load(Rows x, Routing routing, Rows out);

    void take(Step step);

    /** In host memory. */
    Arrivals arrivals();

    default void fetch() {}

    /** All that it has written into the other ranks' memory, or read there, with no message. */
    default long sharedBytes() {
        return 0;
    }

    /** What it runs on, in a few words; empty for a processor core. */
    default String device() {
        return "";
    }

    @Override
    default void close() {}
}
