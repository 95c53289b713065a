package gradus.core;

import java.util.Collections;
import java.util.Set;
import java.util.WeakHashMap;
import java.util.concurrent.locks.ReentrantLock;
import org.jspecify.annotations.Nullable;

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

    private boolean closed;

    /** The thread that loaded inputs whose result has not been fetched yet. */
    private @Nullable Thread loader;

    /** Threads whose inputs another thread replaced between two of their calls. They must load again. */
    private final Set<Thread> displaced = Collections.newSetFromMap(new WeakHashMap<>());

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

    /** Like {@link #enter}, but it also refuses an object that has been closed. */
    public Entry enterOpen() {
        Entry entered = enter();
        if (closed) {
            entered.close();
            throw new IllegalStateException("The " + what + " is closed.");
        }
        return entered;
    }

    /** Enters, and runs {@code release} the first time only. */
    public void close(Runnable release) {
        try (var _ = enter()) {
            if (!closed) {
                closed = true;
                release.run();
            }
        }
    }

    /** Notes that the thread inside is replacing the object's inputs. */
    public void loading() {
        if (loader != null) {
            displaced.add(loader);
        }
        loader = Thread.currentThread();
        displaced.remove(loader);
    }

    /** Notes that the result has been taken, so that the next load displaces nobody. */
    public void fetched() {
        loader = null;
    }

    /** Refuses the thread inside if another has loaded since it did. */
    public void requireOwnLoad() {
        if (displaced.contains(Thread.currentThread())) {
            throw new IllegalStateException(
                    "Another thread has loaded this " + what + " since this one did. Give each thread its own.");
        }
    }
}
