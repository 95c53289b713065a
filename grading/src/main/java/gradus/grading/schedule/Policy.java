package gradus.grading.schedule;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** Decides which thread runs next during one call, and keeps what is to be learnt from that call. */
abstract class Policy {
    /** How long a multiplication takes on the simulated clock, which only sleeps and timeouts look at. */
    static final long NANOS_PER_OPERATION = 4;

    /**
     * How far a thread may run before the policy is asked again.
     *
     * @param stepsPerYield what a yield or a spin hint counts for
     */
    record Turn(long steps, long operations, long stepsPerYield) {}

    private final Map<ManagedThread, String> names = new HashMap<>();

    /** The list is in the order in which the threads were started, and is not empty. */
    abstract ManagedThread choose(List<ManagedThread> runnable);

    abstract Turn turnOf(ManagedThread thread);

    /**
     * Called on the thread as its turn ends, with the state that it goes into. It advances the thread's clock.
     *
     * @param usedUp whether the turn ran to its limit
     */
    abstract void ran(ManagedThread thread, long steps, long operations, boolean usedUp);

    /** Lines for the parent, once the call is over. */
    abstract List<String> report();

    void started(ManagedThread thread) {}

    /** The call has returned, though threads may go on. */
    void returned() {}

    /** Whether {@link #pausesAt} and {@link #accessed} are to be called. */
    boolean tracksAccesses() {
        return false;
    }

    boolean pausesAt(ManagedThread thread, Object target, int site) {
        return false;
    }

    void accessed(ManagedThread thread, Object target, int slot, int site) {}

    /** Whether a wait with so much time left times out now, as it may when the other threads are slow. */
    boolean hastensTimeout(long nanos) {
        return false;
    }

    /** Whether a sleep ends at once, as it may seem to when the other threads are slow. */
    boolean skipsSleep(long nanos) {
        return false;
    }

    /** Threads are numbered as they first run. The first is the one that calls the submission. */
    final String nameOf(ManagedThread thread) {
        return names.computeIfAbsent(thread, _ -> names.isEmpty() ? "the caller" : "thread " + names.size());
    }

    final Set<ManagedThread> threadsThatRan() {
        return names.keySet();
    }
}
