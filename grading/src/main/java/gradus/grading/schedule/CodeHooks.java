package gradus.grading.schedule;

import java.util.Objects;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * What a submission's instrumented code calls. The counters are plain static fields, since only one thread runs at a
 * time, and so the JIT compiler can keep the hot loops fast.
 */
public final class CodeHooks {
    /** Of the running thread's turn. A step is a call, or one round of a loop. */
    static long stepsLeft, operations, mostOperations, stepsPerYield;

    static @Nullable Thread running;
    static boolean tracksAccesses;

    /** Whether the current round of a loop has done any arithmetic, or touched an array. */
    private static boolean hasComputed;

    private static final Scheduler SCHEDULER = Scheduler.INSTANCE;
    private static final Monitors MONITORS = new Monitors(SCHEDULER);

    private CodeHooks() {}

    @SuppressWarnings("ReferenceEquality") // A submission's thread may override equals.
    public static void step() {
        if (--stepsLeft < 0 || operations > mostOperations || Thread.currentThread() != running) {
            SCHEDULER.checkpoint();
        }
    }

    /** In place of {@link #step}, where work is counted in rounds of loops. */
    public static void round() {
        operations += hasComputed ? 1 : 0;
        hasComputed = false;
        step();
    }

    /** Comes before a call of the JDK that makes so many rounds, such as a copy of an array. */
    public static void looped(long rounds) {
        operations += Math.max(0, rounds);
        step();
    }

    public static void computed() {
        hasComputed = true;
    }

    /** The helper's own entry is then no round. */
    public static void callsHelper() {
        hasComputed = false;
    }

    /** Counts floating-point multiplications, fused or not. A vector counts once for each lane. */
    public static void multiplied(int count) {
        operations += count;
    }

    /** In place of Thread.yield and Thread.onSpinWait. */
    public static void yielded() {
        stepsLeft -= stepsPerYield;
        step();
    }

    /** The thread goes round a loop that waits for a variable which is not volatile. */
    public static void spunOnPlain(String place) {
        if (SCHEDULER.policy() instanceof Interleaving order && !order.hasCollision()) {
            SCHEDULER.inTurn(self -> order.spunOnPlain(self, place));
        }
    }

    /** Comes before an access. The slot is an array's index, or a negative number for a field or for the whole object. */
    public static void access(@Nullable Object target, int slot, int site) {
        if (tracksAccesses && target != null) {
            SCHEDULER.access(target, slot, site);
        }
    }

    /** Comes before a call on a collection. The JDK's synchronized collections must respect the submission's monitors. */
    public static void awaitMonitorOf(@Nullable Object collection) {
        if (collection != null && MONITORS.isHeld(collection) && Monitors.isUsedByJdk(collection)) {
            MONITORS.enter(collection);
            MONITORS.exit(collection);
        }
    }

    public static void monitorEnter(Object lock) {
        MONITORS.enter(Objects.requireNonNull(lock));
    }

    public static void monitorExit(Object lock) {
        MONITORS.exit(lock);
    }

    public static boolean holdsLock(Object lock) {
        return MONITORS.isHeldByCaller(lock);
    }

    public static void monitorWait(Object lock) throws InterruptedException {
        MONITORS.await(lock, 0);
    }

    public static void monitorWait(Object lock, long millis) throws InterruptedException {
        MONITORS.await(lock, TimeUnit.MILLISECONDS.toNanos(millis));
    }

    public static void monitorWait(Object lock, long millis, int nanos) throws InterruptedException {
        monitorWait(lock, nanos > 0 ? Math.max(millis, 1) : millis);
    }

    public static void monitorNotify(Object lock) {
        MONITORS.signal(lock, 1);
    }

    public static void monitorNotifyAll(Object lock) {
        MONITORS.signal(lock, Integer.MAX_VALUE);
    }

    /** A thread is not preempted in a static initialiser, for which others would wait inside the JVM. */
    public static void initialiserEnter() {
        SCHEDULER.inTurn(self -> self.initialisers++);
    }

    public static void initialiserExit() {
        SCHEDULER.inTurn(self -> self.initialisers--);
    }
}
