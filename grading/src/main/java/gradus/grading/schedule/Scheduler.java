package gradus.grading.schedule;

import gradus.grading.schedule.ManagedThread.State;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Consumer;
import java.util.function.ToLongFunction;
import org.jspecify.annotations.Nullable;

/**
 * Lets one thread run at a time. The others are parked here until the {@link Policy} chooses them. A thread that would
 * wait in the JDK waits here instead, and time is simulated, so the machine has no say in what happens.
 */
@SuppressWarnings("ReferenceEquality") // A submission's thread may override equals.
final class Scheduler {
    static final Scheduler INSTANCE = new Scheduler();

    private static final long POLL_MILLIS = 5;

    /** An escaped thread gets so many polls to come back, before a timeout is allowed to pass. */
    private static final int POLLS_BEFORE_TIMEOUT = 40;

    /** Why the threads have stopped. */
    enum Halt {
        RETURNED,
        AT_REST,
        DEADLOCK,
        LIVELOCK
    }

    private final Map<Long, ManagedThread> byThreadId = new ConcurrentHashMap<>();
    private final List<ManagedThread> runnable = new ArrayList<>(),
            timed = new ArrayList<>(),
            escaped = new ArrayList<>();

    private volatile @Nullable ManagedThread running;
    private Policy policy = Interleaving.calm(new CallSize(0, 0));
    private @Nullable Halt halt = Halt.AT_REST;
    private int threadsSeen;
    private long turns, stepsGiven, latest;

    /** What is left of the steps that may pass without a multiplication, or after the call has returned. */
    private long patience, patienceLeft;

    private boolean settling;

    private Scheduler() {}

    /**
     * Runs the threads until {@link #halt} is called or none can go on.
     *
     * @param patience the steps without any multiplication after which the threads count as spinning for ever
     */
    synchronized Halt run(Policy next, long patience, ManagedThread caller) throws InterruptedException {
        policy = next;
        this.patience = patience;
        settling = false;
        CodeHooks.tracksAccesses = next.tracksAccesses();
        next.nameOf(caller);
        wake(caller);
        runnable.forEach(thread -> thread.clock = latest);
        return supervise();
    }

    /** Lets the threads that are still busy after the call go on for some steps. */
    synchronized void settle(long steps) throws InterruptedException {
        settling = true;
        patience = steps;
        supervise();
    }

    /** A thread that this class has not seen starts out waiting. */
    synchronized ManagedThread manage(Thread thread) {
        return byThreadId.computeIfAbsent(thread.threadId(), _ -> new ManagedThread(thread, threadsSeen++));
    }

    @Nullable
    ManagedThread find(Thread thread) {
        ManagedThread current = running;
        return current != null && current.thread == thread ? current : byThreadId.get(thread.threadId());
    }

    Policy policy() {
        return policy;
    }

    long runnableVirtualThreads() {
        return runnable.stream().filter(each -> each.thread.isVirtual()).count();
    }

    /** Runs scheduler code on the calling thread, once it is that thread's turn. */
    void inTurn(Consumer<ManagedThread> action) {
        ManagedThread known = find(Thread.currentThread());
        ManagedThread self = known != null ? known : manage(Thread.currentThread());
        self.inScheduler = true;
        try {
            if (running != self) {
                arrive(self, known == null);
            }
            action.accept(self);
        } finally {
            self.inScheduler = false;
        }
    }

    void checkpoint() {
        inTurn(self -> {
            if (CodeHooks.stepsLeft < 0 || CodeHooks.operations > CodeHooks.mostOperations) {
                preempt(self, true);
            }
        });
    }

    void access(Object target, int slot, int site) {
        ManagedThread self = running;
        if (self == null || self.thread != Thread.currentThread()) {
            inTurn(_ -> {});
            access(target, slot, site);
            return;
        }
        if (self.initialisers == 0 && policy.pausesAt(self, target, site)) {
            inTurn(_ -> preempt(self, false));
        }
        policy.accessed(self, target, slot, site);
    }

    /** Gives the turn up, and returns when the policy has chosen this thread again. */
    void preempt(ManagedThread self, boolean usedUp) {
        synchronized (this) {
            endTurn(self, State.RUNNABLE, usedUp);
            if (self.initialisers > 0 && halt == null) {
                beginTurn(self);
            } else {
                dispatch();
            }
        }
        awaitTurn(self);
    }

    /** Returns after {@link #wake}, or after so many simulated nanoseconds if they are positive. */
    void block(ManagedThread self, State state, long nanos) {
        synchronized (this) {
            endTurn(self, state, false);
            if (nanos > 0 && nanos < ManagedThread.NEVER - latest) {
                self.deadline = self.clock + nanos;
                timed.add(self);
            }
            dispatch();
        }
        awaitTurn(self);
    }

    synchronized void wake(ManagedThread thread) {
        if (thread.state == State.WAITING || thread.state == State.WAITING_FOR_LOCK) {
            makeRunnable(thread, now());
        }
    }

    synchronized void end(ManagedThread self) {
        self.joiners.forEach(this::wake);
        endTurn(self, State.ENDED, false);
        byThreadId.remove(self.thread.threadId());
        dispatch();
    }

    /** Stops all threads where they are, the calling one included, until the next {@link #run} or {@link #settle}. */
    void halt(ManagedThread self) {
        synchronized (this) {
            halt = Halt.RETURNED;
            policy.returned();
        }
        preempt(self, false);
    }

    /** The simulated time of the running thread. */
    synchronized long now() {
        ManagedThread current = running;
        return current == null ? latest : current.clock + Policy.NANOS_PER_OPERATION * CodeHooks.operations;
    }

    /** The calling thread watches for a running thread that is stuck where the scheduler has no hook. */
    private Halt supervise() throws InterruptedException {
        halt = null;
        patienceLeft = patience;
        dispatch();
        long seenTurns = -1;
        int quietPolls = 0;
        while (halt == null || running != null) {
            wait(POLL_MILLIS);
            ManagedThread current = running;
            boolean quiet =
                    current == null || (!current.inScheduler && current.thread.getState() != Thread.State.RUNNABLE);
            quietPolls = quiet && turns == seenTurns ? quietPolls + 1 : 0;
            seenTurns = turns;
            if (current != null && quietPolls > 1) {
                endTurn(current, current.thread.isAlive() ? State.ESCAPED : State.ENDED, false);
                dispatch();
            } else if (halt == null && quietPolls > POLLS_BEFORE_TIMEOUT && !timed.isEmpty()) {
                passTimeouts(earliest(timed, thread -> thread.deadline));
                dispatch();
            }
        }
        return halt;
    }

    private void arrive(ManagedThread self, boolean unknown) {
        synchronized (this) {
            if (escaped.remove(self) || unknown) {
                makeRunnable(self, now());
                if (running == null) {
                    dispatch();
                }
            }
        }
        awaitTurn(self);
    }

    private void awaitTurn(ManagedThread self) {
        boolean interrupted = false;
        while (running != self) {
            interrupted |= Thread.interrupted(); // Or park would not wait.
            LockSupport.park();
        }
        if (interrupted) {
            self.thread.interrupt();
        }
    }

    private void makeRunnable(ManagedThread thread, long time) {
        if (thread.deadline != ManagedThread.NEVER) {
            timed.remove(thread);
            thread.deadline = ManagedThread.NEVER;
        }
        thread.state = State.RUNNABLE;
        thread.clock = Math.max(thread.clock, time);
        runnable.add(-1 - Collections.binarySearch(runnable, thread, Comparator.comparingInt(each -> each.id)), thread);
    }

    private void endTurn(ManagedThread thread, State next, boolean usedUp) {
        long steps = stepsGiven - CodeHooks.stepsLeft;
        thread.state = next;
        policy.ran(thread, steps, CodeHooks.operations, usedUp);
        latest = Math.max(latest, thread.clock);
        patienceLeft = CodeHooks.operations > 0 && !settling ? patience : patienceLeft - steps;
        if (patienceLeft < 0 && halt == null) {
            halt = Halt.LIVELOCK;
        }
        if (next != State.RUNNABLE) {
            runnable.remove(thread);
        }
        if (next == State.ESCAPED) {
            escaped.add(thread);
        }
    }

    private void dispatch() {
        running = null;
        CodeHooks.running = null;
        if (halt == null && !timed.isEmpty()) {
            long first = earliest(timed, thread -> thread.deadline);
            if (!runnable.isEmpty()) {
                boolean early = !settling && policy.hastensTimeout(first - latest);
                passTimeouts(early ? first : earliest(runnable, thread -> thread.clock));
            } else if (escaped.isEmpty() && !settling) {
                passTimeouts(first);
            }
        }
        if (halt == null && runnable.isEmpty() && (settling || escaped.isEmpty())) {
            halt = settling ? Halt.AT_REST : Halt.DEADLOCK;
        }
        if (halt != null) {
            notifyAll();
        } else if (!runnable.isEmpty()) {
            beginTurn(policy.choose(runnable));
        }
    }

    private void beginTurn(ManagedThread thread) {
        policy.nameOf(thread);
        Policy.Turn turn = policy.turnOf(thread);
        stepsGiven = turn.steps();
        CodeHooks.stepsLeft = turn.steps();
        CodeHooks.stepsPerYield = turn.stepsPerYield();
        CodeHooks.mostOperations = turn.operations();
        CodeHooks.operations = 0;
        CodeHooks.running = thread.thread;
        turns++;
        running = thread;
        if (thread.thread != Thread.currentThread()) {
            LockSupport.unpark(thread.thread);
        }
    }

    private void passTimeouts(long time) {
        timed.stream()
                .filter(thread -> thread.deadline <= time)
                .toList()
                .forEach(thread -> makeRunnable(thread, thread.deadline));
    }

    private static long earliest(List<ManagedThread> threads, ToLongFunction<ManagedThread> time) {
        return threads.stream().mapToLong(time).min().orElseThrow();
    }
}
