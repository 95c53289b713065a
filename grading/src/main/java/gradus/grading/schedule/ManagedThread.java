package gradus.grading.schedule;

import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.locks.LockSupport;

/** A thread of the submission, as the scheduler knows it. Only the thread whose turn it is changes these fields. */
final class ManagedThread {
    enum State {
        RUNNABLE,
        /** For a monitor, or for one of the JDK's locks. */
        WAITING_FOR_LOCK,
        WAITING,
        /** Stuck where the scheduler has no hook, as on a monitor inside the JDK. It comes back at its next hook. */
        ESCAPED,
        ENDED
    }

    static final long NEVER = Long.MAX_VALUE;

    final Thread thread;
    final int id;
    final List<ManagedThread> joiners = new ArrayList<>();

    State state = State.WAITING;

    /** In simulated nanoseconds. */
    long clock, deadline = NEVER;

    boolean permit;
    int initialisers;

    /** Whether it is in the scheduler's own code, whose waiting is real. */
    volatile boolean inScheduler;

    ManagedThread(Thread thread, int id) {
        this.thread = thread;
        this.id = id;
    }

    Optional<String> place() {
        return ScheduledCalls.placeOf(thread);
    }

    /** Whether the submission itself called LockSupport, with no class of the JDK in between. */
    boolean parkedByItself() {
        String called = "";
        for (StackTraceElement frame : thread.getStackTrace()) {
            if (ScheduledCalls.LOADER.equals(frame.getClassLoaderName())) {
                return called.equals(LockSupport.class.getName());
            }
            called = frame.getClassName();
        }
        return false;
    }
}
