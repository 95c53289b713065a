package gradus.grading.mpj;

import gradus.core.UnavailableException;
import gradus.grading.child.ChildLoop.Mishap;
import gradus.grading.child.StudentCode;
import gradus.ranks.launch.MpjInstallation;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;

/**
 * {@code MPI.COMM_WORLD} on MPJ Express's multicore device, whose ranks are threads and which opens no port. The device
 * keeps its size and its messages in static fields, so each world loads it anew.
 */
final class MpjWorld implements AutoCloseable {
    private static final int WATCH_MILLIS = 20;
    private static final Duration ENDING = Duration.ofSeconds(1);

    final List<MpjRank> ranks = new ArrayList<>();
    final boolean counting;
    private boolean closed;

    MpjWorld(int size, Path classes, boolean counting) throws InterruptedException {
        this.counting = counting;
        MpjInstallation mpj =
                MpjInstallation.find().orElseThrow(() -> new UnavailableException(MpjInstallation.missing()));
        try {
            ClassLoader device = mpj.sharedLoader();
            for (int number = 0; number < size; number++) {
                ranks.add(new MpjRank(number, mpj, device, classes, counting));
            }
            for (CompletableFuture<Void> started : start(rank -> rank.init(size))) {
                started.get();
            }
        } catch (ReflectiveOperationException | ExecutionException e) {
            throw new UnavailableException(
                    "MPJ Express did not start: " + StudentCode.describe(e) + ". Gradus needs version 0.44.");
        }
    }

    boolean isOpen() {
        return !closed;
    }

    /** Returns when every rank has done the job, of so many multiplications. After any failure the world is closed. */
    void run(long work, MpjRank.Job job) throws InterruptedException {
        List<CompletableFuture<Void>> running = start(job);
        CompletableFuture<Void> all = CompletableFuture.allOf(running.toArray(CompletableFuture[]::new));
        DeadlockWatch watch = new DeadlockWatch(ranks, work);
        while (true) {
            try {
                all.get(WATCH_MILLIS, TimeUnit.MILLISECONDS);
                return;
            } catch (TimeoutException | ExecutionException e) {
                Optional<String> deadlock = watch.deadlock(ranks.stream()
                        .filter(rank -> !running.get(rank.number).isDone())
                        .toList());
                // A rank that has thrown leaves the others waiting, and its exception says more.
                for (MpjRank rank : ranks) {
                    if (running.get(rank.number).isCompletedExceptionally()) {
                        throw failure(MpjErrors.describe(
                                rank, running.get(rank.number).exceptionNow()));
                    }
                }
                if (deadlock.isPresent()) {
                    throw failure(deadlock.get());
                }
            }
        }
    }

    @Override
    public void close() {
        closed = true;
        ranks.forEach(MpjRank::end);
    }

    private List<CompletableFuture<Void>> start(MpjRank.Job job) {
        return ranks.stream().map(rank -> rank.start(job)).toList();
    }

    /** A rank that will not end, such as one that spins in Probe, ends with the child. */
    private Mishap failure(String lines) throws InterruptedException {
        close();
        for (MpjRank rank : ranks) {
            if (!rank.thread.join(ENDING)) {
                return Mishap.stuck(lines);
            }
        }
        return new Mishap(lines, false);
    }
}
