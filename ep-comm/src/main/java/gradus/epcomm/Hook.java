package gradus.epcomm;

import gradus.core.ExclusiveUse;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** The second half of a low-latency call that has only sent. The buffer refuses other calls until it has run. */
public final class Hook<T> {
    private final ExclusiveUse use;
    private final Supplier<T> receiver;
    private @Nullable T result;

    Hook(ExclusiveUse use, Supplier<T> receiver) {
        this.use = use;
        this.receiver = receiver;
    }

    /** Waits for the peers and finishes the call. Running it again only returns the same result. */
    public T receive() {
        try (var _ = use.enter()) {
            if (result == null) {
                result = receiver.get();
            }
            return result;
        }
    }
}
