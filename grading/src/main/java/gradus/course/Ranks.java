package gradus.course;

import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.function.IntConsumer;
import java.util.function.IntFunction;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** A thread for each rank, and a watch over them that turns a deadlock into an exception. */
public abstract class Ranks {
    static final int WATCH_MILLIS = 20;

    /** A deadlock, a broken rule, or a rank's exception, which is then the cause. The first line is the reason. */
    public static final class Failure extends RuntimeException {
        private static final long serialVersionUID = 1;

        Failure(String lines) {
            super(lines);
        }

        Failure(String lines, Throwable cause) {
            super(lines, cause);
        }
    }

    private final Thread[] threads;

    Ranks(int size) {
        threads = new Thread[size];
    }

    /** Runs {@code program} with each rank's number, side by side. Returns when all have ended, or one has failed. */
    public final void run(IntConsumer program) {
        CountDownLatch running = new CountDownLatch(size());
        CompletableFuture<Failure> failure = new CompletableFuture<>(); // Keeps the first.
        for (int index = 0; index < size(); index++) {
            int rank = index;
            threads[rank] = Thread.ofPlatform().daemon().name("rank " + rank).start(() -> {
                try {
                    program.accept(rank);
                    returned(rank);
                } catch (Failure broken) {
                    failure.complete(broken);
                } catch (Throwable thrown) {
                    failure.complete(new Failure("Rank " + rank + " threw an exception.", thrown));
                } finally {
                    running.countDown();
                }
            });
        }
        try {
            while (!failure.isDone() && !running.await(WATCH_MILLIS, TimeUnit.MILLISECONDS)) {
                deadlock().ifPresent(found -> failure.complete(new Failure(found)));
            }
        } catch (InterruptedException e) {
            failure.complete(new Failure("The run was interrupted.", e));
        }
        if (failure.isDone()) {
            Arrays.stream(threads).forEach(Thread::interrupt);
            throw failure.join();
        }
    }

    /** A {@link #report}, if no rank can go on. The watch asks again and again while the ranks run. */
    abstract Optional<String> deadlock();

    /** A last check of the rules, on the rank's own thread. */
    void returned(int rank) {}

    final int size() {
        return threads.length;
    }

    final List<Integer> unfinished() {
        return IntStream.range(0, size())
                .filter(rank -> threads[rank].isAlive())
                .boxed()
                .toList();
    }

    /** The likely cause, and then where each rank is and what it waits for. */
    final String report(String cause, IntFunction<String> waits) {
        return IntStream.range(0, size())
                .mapToObj(rank -> threads[rank].isAlive()
                        ? "rank " + rank + " waits" + place(threads[rank]) + waits.apply(rank)
                        : "rank " + rank + " has returned")
                .collect(Collectors.joining("\n", "Deadlock. " + cause + "\n", ""));
    }

    /** A rule that the calling rank has broken. */
    static Failure broken(String rule) {
        Thread caller = Thread.currentThread();
        return new Failure(rule + "\nnoticed on " + caller.getName() + place(caller));
    }

    /** The innermost line of the thread's stack that is the student's own. */
    private static String place(Thread thread) {
        return Arrays.stream(thread.getStackTrace())
                .filter(frame -> !frame.getClassName().matches("(java|jdk|gradus)\\..*"))
                .findFirst()
                .map(frame ->
                        " at " + frame.getFileName() + ":" + frame.getLineNumber() + ", in " + frame.getMethodName())
                .orElse("");
    }
}
