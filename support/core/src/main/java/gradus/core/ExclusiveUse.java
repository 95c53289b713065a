package gradus.core;

import java.util.concurrent.locks.ReentrantLock;

/**
 * Lets one thread at a time into an object that is not thread-safe, and refuses a second where a lock would make it
 * wait. What one thread wrote inside is visible to the next.
 *
 * {@snippet :
 * try (var _ = use.enter()) {
 *     // A thread that is inside may enter again.
 * }
 * }
 */
public final class ExclusiveUse {

    /** Leaves the object when closed. */
    public interface Entry extends AutoCloseable {
        @Override
        void close();
    }

    private final String what;
    private final ReentrantLock lock = new ReentrantLock();
    private final Entry entry = lock::unlock;

    /** {@code what} names the object in the refusal, such as "job". */
    public ExclusiveUse(String what) {
        this.what = what;
    }

    /** Throws {@link IllegalStateException} if another thread is inside. */
    public Entry enter() {
        if (!lock.tryLock()) {
            throw new IllegalStateException("Another thread is using this " + what
                    + ". It serves one thread at a time, so give each thread its own.");
        }
        return entry;
    }
}
