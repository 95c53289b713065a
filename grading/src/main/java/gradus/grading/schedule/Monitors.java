package gradus.grading.schedule;

import gradus.grading.schedule.ManagedThread.State;
import java.util.ArrayList;
import java.util.Hashtable;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Objects;
import java.util.Vector;
import org.jspecify.annotations.Nullable;

/** The monitors of {@code synchronized}, on the scheduler. A real one could stay locked by a thread that is paused. */
final class Monitors {
    private static final class Monitor {
        final List<ManagedThread> entering = new ArrayList<>(), waiting = new ArrayList<>();

        @Nullable
        ManagedThread owner;

        int depth;
    }

    private final Scheduler scheduler;
    private final IdentityHashMap<Object, Monitor> inUse = new IdentityHashMap<>();

    Monitors(Scheduler scheduler) {
        this.scheduler = scheduler;
    }

    static boolean isUsedByJdk(Object collection) {
        return collection instanceof Vector
                || collection instanceof Hashtable
                || collection.getClass().getName().startsWith("java.util.Collections$Synchronized");
    }

    boolean isHeld(Object lock) {
        return !inUse.isEmpty() && inUse.containsKey(lock);
    }

    boolean isHeldByCaller(Object lock) {
        Monitor monitor = inUse.get(lock);
        return monitor != null && monitor.owner != null && monitor.owner.equals(scheduler.find(Thread.currentThread()));
    }

    void enter(Object lock) {
        scheduler.inTurn(self -> acquire(inUse.computeIfAbsent(lock, _ -> new Monitor()), self, 1));
    }

    void exit(Object lock) {
        scheduler.inTurn(_ -> {
            Monitor monitor = owned(lock);
            if (--monitor.depth == 0) {
                release(monitor);
                if (monitor.entering.isEmpty() && monitor.waiting.isEmpty()) {
                    inUse.remove(lock);
                }
            }
        });
    }

    void await(Object lock, long nanos) throws InterruptedException {
        boolean[] interrupted = {false};
        scheduler.inTurn(self -> {
            Monitor monitor = owned(lock);
            int depth = monitor.depth;
            monitor.waiting.add(self);
            release(monitor);
            interrupted[0] = ThreadOperations.await(scheduler, self, nanos, () -> !monitor.waiting.contains(self));
            monitor.entering.remove(self);
            monitor.waiting.remove(self);
            acquire(monitor, self, depth);
        });
        ThreadOperations.done(interrupted[0]);
    }

    void signal(Object lock, int count) {
        scheduler.inTurn(_ -> {
            Monitor monitor = owned(lock);
            for (int woken = 0; woken < count && !monitor.waiting.isEmpty(); woken++) {
                monitor.entering.add(monitor.waiting.removeFirst());
            }
        });
    }

    private void acquire(Monitor monitor, ManagedThread self, int depth) {
        while (monitor.owner != null && !monitor.owner.equals(self)) {
            monitor.entering.add(self);
            scheduler.block(self, State.WAITING_FOR_LOCK, 0);
            monitor.entering.remove(self);
        }
        monitor.owner = self;
        monitor.depth += depth;
    }

    private void release(Monitor monitor) {
        monitor.owner = null;
        monitor.depth = 0;
        monitor.entering.forEach(scheduler::wake);
    }

    private Monitor owned(Object lock) {
        if (!isHeldByCaller(lock)) {
            throw new IllegalMonitorStateException("current thread is not owner");
        }
        return Objects.requireNonNull(inUse.get(lock));
    }
}
