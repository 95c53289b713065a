package gradus.platform;

import java.util.ArrayList;
import java.util.List;
import java.util.function.Supplier;

/**
 * An action that runs when its {@code try} block ends, or when Ctrl-C ends the JVM first. The newest action runs first,
 * as in nested blocks, so a child process is gone before its folder is deleted.
 */
public final class Cleanup implements AutoCloseable {
    private static final List<Cleanup> PENDING = new ArrayList<>();
    private static volatile boolean shuttingDown;

    static {
        try {
            Runtime.getRuntime().addShutdownHook(new Thread(Cleanup::runAll, "gradus-cleanup"));
        } catch (IllegalStateException alreadyShuttingDown) {
            shuttingDown = true;
        }
    }

    private final Runnable action;

    /** The action must be safe to run twice. If the JVM is already ending, it runs at once, and this throws. */
    public Cleanup(Runnable action) {
        this.action = action;
        synchronized (PENDING) {
            if (!shuttingDown) {
                PENDING.add(this);
                return;
            }
        }
        action.run();
        throw new IllegalStateException("the JVM is shutting down");
    }

    /** Makes something that will own a resource, and releases the resource if that fails. */
    public static <T> T onFailure(Runnable release, Supplier<T> make) {
        try {
            return make.get();
        } catch (RuntimeException | Error e) {
            release.run();
            throw e;
        }
    }

    public static boolean isShuttingDown() {
        return shuttingDown;
    }

    @Override
    public void close() {
        try {
            action.run();
        } finally {
            synchronized (PENDING) {
                PENDING.remove(this);
            }
        }
    }

    private static void runAll() {
        List<Cleanup> pending;
        synchronized (PENDING) {
            shuttingDown = true;
            pending = List.copyOf(PENDING.reversed());
        }
        for (Cleanup cleanup : pending) {
            try {
                cleanup.close();
            } catch (RuntimeException e) {
                System.err.println("gradus: could not clean up: " + e);
            }
        }
    }
}
