package gradus.grading.schedule.jdk;

import org.jspecify.annotations.Nullable;

/**
 * What the patched JDK calls where a thread starts, waits, wakes another or ends. Every executor, lock, barrier, future
 * and stream is built on these few operations, so none of them needs a model of its own.
 *
 * <p>The JVM calls this class while it boots, so it may use nothing but the listener.
 */
public final class ThreadHooks {
    /** A method that returns true has done the operation, in place of the JDK. */
    public interface Listener {
        void starting(Thread thread);

        void started();

        void ending();

        boolean park(boolean absolute, long time);

        boolean unpark(Thread thread);

        void interrupting(Thread thread);

        boolean join(Thread thread, long millis) throws InterruptedException;

        boolean sleep(long nanos) throws InterruptedException;

        boolean hasSpareCores();

        long nanoTime();

        long currentTimeMillis();
    }

    private static volatile @Nullable Listener installed;

    private ThreadHooks() {}

    /** Whether this JVM runs on the patched JDK. */
    public static boolean areInPlace() {
        return ThreadHooks.class.getModule().equals(Thread.class.getModule());
    }

    public static void install(Listener listener) {
        installed = listener;
    }

    public static void starting(Thread thread) {
        Listener listener = installed;
        if (listener != null) {
            listener.starting(thread);
        }
    }

    public static void started() {
        Listener listener = installed;
        if (listener != null) {
            listener.started();
        }
    }

    public static void ending() {
        Listener listener = installed;
        if (listener != null) {
            listener.ending();
        }
    }

    /** Returns the time for the JDK's own park, which returns at once for a negative one. */
    public static long park(long time, boolean absolute) {
        Listener listener = installed;
        return listener != null && listener.park(absolute, time) ? -1 : time;
    }

    /** Returns the thread for the JDK's own unpark, which ignores null. */
    public static @Nullable Object unpark(@Nullable Object thread) {
        Listener listener = installed;
        return listener != null && thread instanceof Thread target && listener.unpark(target) ? null : thread;
    }

    public static void interrupting(Thread thread) {
        Listener listener = installed;
        if (listener != null) {
            listener.interrupting(thread);
        }
    }

    public static boolean join(Thread thread, long millis) throws InterruptedException {
        Listener listener = installed;
        return listener != null && millis >= 0 && listener.join(thread, millis);
    }

    public static boolean sleep(long nanos) throws InterruptedException {
        Listener listener = installed;
        return listener != null && listener.sleep(nanos);
    }

    /**
     * The workers that a ForkJoinPool keeps running while others wait in a join. By default it is content with one, and
     * the idle cores would be blamed on the program.
     */
    public static int leastActiveWorkers(int least, int parallelism) {
        Listener listener = installed;
        return least == 1 && listener != null && listener.hasSpareCores() ? parallelism : least;
    }

    public static long nanoTime() {
        Listener listener = installed;
        return listener == null ? System.nanoTime() : listener.nanoTime();
    }

    public static long currentTimeMillis() {
        Listener listener = installed;
        return listener == null ? System.currentTimeMillis() : listener.currentTimeMillis();
    }
}
