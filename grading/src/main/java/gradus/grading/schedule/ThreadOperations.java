package gradus.grading.schedule;

import gradus.grading.schedule.ManagedThread.State;
import gradus.grading.schedule.jdk.ThreadHooks;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;
import java.util.regex.Pattern;

/** Start, park, join, sleep and the clock, on the scheduler. Threads that are not the submission's keep the JDK's own. */
final class ThreadOperations implements ThreadHooks.Listener {
    /** Each virtual thread is a real one here, so a thread that starts thousands lets some of them finish first. */
    private static final int MOST_VIRTUAL_THREADS = 48;

    private static final int MOST_WAITS = 200, WAIT_NANOS = 50_000;

    /** So that a loop which waits for the clock ends. */
    private static final long NANOS_PER_READING = 1000;

    private static final Pattern LOCK =
            Pattern.compile("java\\.util\\.concurrent\\.locks\\.(ReentrantLock|ReentrantReadWriteLock|StampedLock).*");

    private final Scheduler scheduler;
    private final long startMillis = System.currentTimeMillis();
    private long lastReading;

    ThreadOperations(Scheduler scheduler) {
        this.scheduler = scheduler;
    }

    @Override
    public void starting(Thread thread) {
        if (isManaged()) {
            scheduler.inTurn(self -> {
                for (int wait = 0; wait < MOST_WAITS && isOneTooMany(thread); wait++) {
                    scheduler.block(self, State.WAITING, WAIT_NANOS);
                }
                ManagedThread child = scheduler.manage(thread);
                scheduler.policy().started(child);
                scheduler.wake(child);
            });
        }
    }

    @Override
    public void started() {
        if (isManaged()) {
            scheduler.inTurn(_ -> {});
        }
    }

    @Override
    public void ending() {
        if (isManaged()) {
            scheduler.inTurn(scheduler::end);
        }
    }

    @Override
    public boolean park(boolean absolute, long time) {
        if (!isManaged()) {
            return false;
        }
        long nanos = absolute ? TimeUnit.MILLISECONDS.toNanos(time - currentTimeMillis()) : time;
        scheduler.inTurn(self -> {
            boolean expired = nanos < 0 || (absolute && nanos == 0);
            if (!self.permit && !expired && !Thread.currentThread().isInterrupted()) {
                Object blocker = LockSupport.getBlocker(self.thread);
                boolean lock = blocker != null
                        && LOCK.matcher(blocker.getClass().getName()).matches();
                scheduler.block(self, lock ? State.WAITING_FOR_LOCK : State.WAITING, nanos);
            }
            self.permit = false;
        });
        return true;
    }

    @Override
    public boolean unpark(Thread thread) {
        ManagedThread target = Thread.holdsLock(scheduler) ? null : scheduler.find(thread);
        if (target != null) {
            target.permit = true;
            signal(target);
        }
        return target != null;
    }

    @Override
    public void interrupting(Thread thread) {
        ManagedThread target = scheduler.find(thread);
        if (target != null && target.thread.threadId() != Thread.currentThread().threadId()) {
            signal(target);
        }
    }

    @Override
    public boolean join(Thread thread, long millis) throws InterruptedException {
        if (!isManaged()) {
            return false;
        }
        boolean[] interrupted = {false};
        scheduler.inTurn(self -> {
            ManagedThread target = scheduler.find(thread);
            if (target != null) {
                target.joiners.add(self);
                interrupted[0] = await(
                        scheduler, self, TimeUnit.MILLISECONDS.toNanos(millis), () -> target.state == State.ENDED);
                target.joiners.remove(self);
            }
            if (target == null || target.state == State.ENDED) {
                awaitExit(thread);
            }
        });
        return done(interrupted[0]);
    }

    @Override
    public boolean sleep(long nanos) throws InterruptedException {
        if (!isManaged()) {
            return false;
        }
        if (nanos == 0 || scheduler.policy().skipsSleep(nanos)) {
            CodeHooks.yielded();
        } else {
            scheduler.inTurn(self -> await(scheduler, self, nanos, () -> false));
        }
        return done(Thread.currentThread().isInterrupted());
    }

    @Override
    public boolean hasSpareCores() {
        return scheduler.policy() instanceof Lockstep;
    }

    @Override
    public long nanoTime() {
        if (!isManaged()) {
            return System.nanoTime();
        }
        scheduler.inTurn(self -> {
            self.clock += NANOS_PER_READING;
            lastReading = Math.max(lastReading, scheduler.now());
        });
        return lastReading;
    }

    @Override
    public long currentTimeMillis() {
        return isManaged() ? startMillis + nanoTime() / 1_000_000 : System.currentTimeMillis();
    }

    /**
     * Waits for the condition, an interrupt, or so many nanoseconds if they are positive.
     *
     * @return whether an interrupt ended the wait. The thread's flag is still set
     */
    static boolean await(Scheduler scheduler, ManagedThread self, long nanos, BooleanSupplier condition) {
        long start = scheduler.now();
        while (!condition.getAsBoolean()) {
            long left = nanos - (scheduler.now() - start);
            if (Thread.currentThread().isInterrupted()) {
                return true;
            }
            if (nanos > 0 && left <= 0) {
                break;
            }
            scheduler.block(self, State.WAITING, nanos > 0 ? left : 0);
        }
        return false;
    }

    /** Ends an operation as the JDK would. */
    static boolean done(boolean interrupted) throws InterruptedException {
        if (interrupted && Thread.interrupted()) {
            throw new InterruptedException();
        }
        return true;
    }

    private boolean isOneTooMany(Thread thread) {
        return thread.isVirtual() && scheduler.runnableVirtualThreads() >= MOST_VIRTUAL_THREADS;
    }

    /** The thread has had its last turn, but the JVM may still count it as alive. */
    private static void awaitExit(Thread thread) {
        try {
            thread.join();
        } catch (InterruptedException e) {
            awaitExit(thread);
            Thread.currentThread().interrupt();
        }
    }

    private void signal(ManagedThread target) {
        if (isManaged()) {
            scheduler.inTurn(_ -> scheduler.wake(target));
        } else {
            scheduler.wake(target);
        }
    }

    private boolean isManaged() {
        ManagedThread self = scheduler.find(Thread.currentThread());
        return self != null && !self.inScheduler;
    }
}
