package gradus.labs;

import gradus.core.RunFailedException;
import gradus.labs.ForcedSchedule.ForcedStep;
import gradus.labs.Picture.Cycle;
import gradus.platform.Backoff;
import java.lang.management.ManagementFactory;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.BooleanSupplier;
import java.util.stream.LongStream;

/**
 * Two threads move money between two accounts, each under both accounts' locks. The deadlock is real: the JVM finds it,
 * and the lab ends it by interrupting the threads.
 *
 * <p>{@code ./gradus lab deadlock}
 */
final class Deadlock implements Lab<Deadlock.Measured> {

    /** {@code deadlocked} is the JVM's own finding. */
    record Trial(List<ForcedStep> steps, boolean deadlocked) {}

    record Measured(Trial opposite, Trial ordered) {}

    private record Account(String name, ReentrantLock lock) {}

    @Override
    public Card card() {
        return new Card(
                "deadlock",
                Level.FIRST_COURSE,
                "two threads take two locks",
                "A transfer locks the account that it takes from, and then the one that it pays into. Thread A pays from"
                        + " X to Y, while thread B pays from Y to X. Do both transfers finish?",
                List.of(
                        "If each thread gets its first lock, each then waits for the lock that the other holds. Neither"
                                + " can go on, and neither lets go. Such a cycle of waiting is a deadlock. Nothing"
                                + " crashes: the program just stops.",
                        "The cure is one order for all locks, such as by account number. A thread then waits only for a"
                                + " lock that comes after all those it holds, so no cycle can close."));
    }

    @Override
    public Measured measure(Setup setup) {
        Account x = new Account("X", new ReentrantLock()), y = new Account("Y", new ReentrantLock());
        return new Measured(trial(x, y, y, x), trial(x, y, x, y));
    }

    /** The forced order: A takes its first lock, then B tries its first, and only then A tries its second. */
    private static Trial trial(Account firstOfA, Account secondOfA, Account firstOfB, Account secondOfB) {
        List<ForcedStep> steps = new CopyOnWriteArrayList<>();
        Thread a = Thread.ofPlatform().daemon().start(() -> transfer('A', firstOfA, secondOfA, steps, 2));
        await(() -> !steps.isEmpty());
        Thread b = Thread.ofPlatform().daemon().start(() -> transfer('B', firstOfB, secondOfB, steps, 3));
        await(() -> isDeadlocked(a) || !(a.isAlive() || b.isAlive()));
        var trial = new Trial(List.copyOf(steps), isDeadlocked(a));
        a.interrupt();
        b.interrupt();
        await(() -> !a.isAlive() && !b.isAlive());
        return trial;
    }

    private static void transfer(char thread, Account first, Account second, List<ForcedStep> steps, int secondTurn) {
        try {
            lock(thread, first, steps);
            await(() -> steps.size() >= secondTurn);
            lock(thread, second, steps);
            steps.add(new ForcedStep(thread, "pays, and unlocks both", ""));
        } catch (InterruptedException endedByTheLab) {
            // The locks are released below.
        } finally {
            List.of(second, first).stream()
                    .filter(account -> account.lock.isHeldByCurrentThread())
                    .forEach(account -> account.lock.unlock());
        }
    }

    @SuppressWarnings("LockNotBeforeTry") // The caller unlocks.
    private static void lock(char thread, Account account, List<ForcedStep> steps) throws InterruptedException {
        if (!account.lock.tryLock()) {
            steps.add(new ForcedStep(thread, "waits for " + account.name, ""));
            account.lock.lockInterruptibly();
        }
        steps.add(new ForcedStep(thread, "locks " + account.name, ""));
    }

    private static boolean isDeadlocked(Thread thread) {
        long[] stuck = ManagementFactory.getThreadMXBean().findDeadlockedThreads();
        return LongStream.of(Objects.requireNonNullElse(stuck, new long[0])).anyMatch(id -> id == thread.threadId());
    }

    private static void await(BooleanSupplier condition) {
        Backoff backoff = Backoff.among(Integer.MAX_VALUE);
        while (!condition.getAsBoolean()) {
            if (backoff.pause() > TimeUnit.MINUTES.toNanos(1)) {
                throw new RunFailedException("A thread of the deadlock lab did not take its step within a minute.");
            }
        }
    }

    @Override
    public List<Picture> draw(Measured measured) {
        List<String> waitedFor = measured.opposite.steps.stream()
                .filter(step -> step.action().startsWith("waits for"))
                .flatMap(
                        step -> List.of("thread " + step.thread(), step.action().replace("waits for", "lock")).stream())
                .toList();
        return List.of(
                ForcedSchedule.draw(
                        "Each locks its own source first", "", measured.opposite.steps, measured.opposite.deadlocked),
                new Picture(
                        "Who waits for whom", Picture.Origin.FORCED, new Cycle(waitedFor, "waits for", "held by"), ""),
                ForcedSchedule.draw(
                        "The cure: both lock X before Y", "", measured.ordered.steps, measured.ordered.deadlocked));
    }

    @Override
    public Explanation explain(Measured measured) {
        return new Explanation(
                measured.opposite.deadlocked,
                List.of("The lab forced the order of the steps. With opposite orders of locking, "
                        + outcome(measured.opposite) + ". With one order, " + outcome(measured.ordered) + "."));
    }

    private static String outcome(Trial trial) {
        return trial.deadlocked
                ? "the JVM reported a deadlock, as jstack would, and the lab had to interrupt both threads"
                : "both transfers finished";
    }
}
