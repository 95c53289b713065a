package gradus.grading.call;

import java.util.List;
import org.jspecify.annotations.Nullable;

/** The code under test, in the child. Each call goes through {@link #load}, {@link #run} and {@link #fetch}. */
public interface Callee {
    /** Prepares the call, outside the clock. With {@link Copies#TIMED}, the inputs are filled only before {@link #run}. */
    void load(Invocation call) throws Throwable;

    /** Waits for the method, and returns what it returned. */
    @Nullable
    Object run() throws Throwable;

    /** Brings the arrays up to date with a device, or with threads that the scheduler has stopped. */
    default void fetch() throws Throwable {}

    /** Answers a request about how the call was run. */
    default String answer(List<String> words) {
        throw new IllegalArgumentException(words.getFirst());
    }
}
