package gradus.ranks.launch;

import java.io.Serializable;
import org.jspecify.annotations.Nullable;

/**
 * One request as it travels to a rank. Each rank numbers the objects that it holds for a job, and {@link #WORLD} is the
 * communicator of all ranks.
 *
 * @param state the number of the object that {@code code} runs on
 * @param created the number under which {@link Kind#CREATE} keeps the result
 */
record Order(Kind kind, long job, int state, int created, String phase, Serializable code) implements Serializable {
    static final int WORLD = 0;

    /** What the rank does with the code's result. */
    enum Kind {
        REPLY,
        CREATE,
        /** The result is memory, which the rank fills from the channel. */
        READ,
        /** The result is memory, which the rank writes to the channel. */
        WRITE,
        /** There is no result: the job is over. */
        CLOSE
    }

    /** The code, on the rank. Null for an action. */
    @SuppressWarnings("unchecked") // RankGroup's type parameter is the type of that state.
    @Nullable
    Object runOn(Object state) {
        if (code instanceof RankCall<?, ?> call) {
            return ((RankCall<Object, ?>) call).on(state);
        }
        ((RankCall.Action<Object>) code).on(state);
        return null;
    }
}
