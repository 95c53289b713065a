package gradus.ranks.launch;

import java.io.Serializable;

/**
 * A request to a rank: code that runs there on the rank's {@code state}, and its reply. Write it as a lambda. All that it
 * captures travels with it, so it must be serializable and must not change afterwards. Capture local variables: naming
 * a field captures {@code this}.
 */
@FunctionalInterface
public interface RankCall<S, R> extends Serializable {
    R on(S state);

    /** A request that has no reply. */
    @FunctionalInterface
    interface Action<S> extends Serializable {
        void on(S state);
    }
}
