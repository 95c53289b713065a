package gradus.ranks.launch;

import gradus.core.RunFailedException;
import gradus.core.Settings;
import gradus.ranks.launch.RankChannel.Reply;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.Executor;
import java.util.concurrent.Executors;
import java.util.concurrent.atomic.AtomicReferenceArray;
import java.util.function.ObjIntConsumer;
import java.util.stream.IntStream;

/** Running ranks as the caller holds them. They serve one job after another, until a fault ends them all. */
abstract sealed class RunningRanks permits LocalRanks, LaunchedRanks {
    private static final Executor EXCHANGES = Executors.newCachedThreadPool(
            Thread.ofPlatform().name("gradus-exchange").daemon().factory());

    /** The transport, in a few words. */
    final String description;

    /** The {@link System#nanoTime} at which the ranks were started. */
    final long startTime;

    final List<RankChannel.Pair> channels = new CopyOnWriteArrayList<>();
    private final FailureDetector detector;
    /** Each ends when its rank has closed its channel. */
    final List<CompletableFuture<Void>> listeners = new ArrayList<>();

    private volatile double startupSeconds;

    /** That of the latest order. */
    volatile Duration timeout = Settings.defaults().timeout();

    RunningRanks(int size, String description, long startTime) {
        this.description = description;
        this.startTime = startTime;
        this.detector = new FailureDetector(size, this::deathDetails);
    }

    /** Ends the ranks at once. */
    abstract void kill();

    /** Called after a job that went well. */
    void release() {}

    /** What can be said about a rank's death; empty, or beginning with a space. */
    String deathDetails() {
        return "";
    }

    /** Adds the next rank, and listens to its reports from now on. */
    final void add(RankChannel.Pair pair) {
        int rank = size();
        channels.add(pair);
        listeners.add(inThread("gradus-listener", () -> detector.listen(rank, pair.status())));
    }

    final int size() {
        return channels.size();
    }

    /** From the start of the ranks until they had joined each other and answered. */
    double startupSeconds() {
        return startupSeconds;
    }

    boolean isHealthy() {
        return detector.isHealthy();
    }

    static CompletableFuture<Void> inThread(String name, Runnable work) {
        return CompletableFuture.runAsync(work, Thread.ofPlatform().name(name).daemon()::start);
    }

    /** Sends an order to the ranks from {@code first} up to {@code end}, each on a thread of its own, and awaits the replies. */
    synchronized List<Reply> exchange(
            String phase, int first, int end, Duration timeout, ObjIntConsumer<RankChannel> send) {
        AtomicReferenceArray<Reply> replies = new AtomicReferenceArray<>(end);
        this.timeout = timeout;

        try {
            if (detector.isHealthy()) {
                detector.begin(phase, first, end);
                IntStream.range(first, end).forEach(rank -> startExchange(rank, send, replies));
            }
            detector.await(timeout);
        } catch (InterruptedException e) {
            RuntimeException failure =
                    end(new RunFailedException("The run was interrupted in phase '" + phase + "'.", e));
            Thread.currentThread().interrupt();
            throw failure;
        } catch (RuntimeException e) {
            throw end(e);
        }
        if (startupSeconds == 0) {
            startupSeconds = (System.nanoTime() - startTime) / 1e9;
        }
        return IntStream.range(first, end).mapToObj(replies::get).toList();
    }

    private RuntimeException end(RuntimeException failure) {
        detector.abandon(failure);
        kill();
        return failure;
    }

    private void startExchange(int rank, ObjIntConsumer<RankChannel> send, AtomicReferenceArray<Reply> replies) {
        EXCHANGES.execute(() -> {
            try {
                RankChannel channel = channels.get(rank).data();
                send.accept(channel, rank);
                replies.set(rank, channel.readReply());
                detector.finished(rank);
            } catch (RankChannel.ClosedException e) {
                // The rank's listener sees the same, after any last report.
            } catch (RuntimeException e) {
                detector.fail(e);
            } catch (Error e) {
                detector.fail(new RunFailedException("The exchange with rank " + rank + " failed: " + e, e));
            }
        });
    }
}
