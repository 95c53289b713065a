package gradus.ranks.launch;

import gradus.core.RunFailedException;
import gradus.ranks.launch.RankChannel.Reply;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Executor;
import java.util.concurrent.Executors;
import java.util.concurrent.atomic.AtomicReferenceArray;
import java.util.function.ObjIntConsumer;
import java.util.stream.IntStream;

/** Running ranks as the caller holds them. They serve one job after another, until a fault ends them all. */
final class RankProcesses {
    private static final Executor EXCHANGES = Executors.newCachedThreadPool(
            Thread.ofPlatform().name("gradus-exchange").daemon().factory());

    private final RankSite site;
    private final FailureDetector detector;
    private final List<Thread> listeners = new ArrayList<>();
    private volatile double startupSeconds;

    RankProcesses(RankSite site) {
        this.site = site;
        this.detector = new FailureDetector(site.channels().size(), site::lastWords);
        for (RankChannel.Pair channels : site.channels()) {
            int rank = listeners.size();
            listeners.add(Thread.ofPlatform()
                    .name("gradus-listener")
                    .daemon()
                    .start(() -> detector.listen(rank, channels.status())));
        }
    }

    RankSite site() {
        return site;
    }

    int size() {
        return site.channels().size();
    }

    /** From the start of the ranks until they had joined each other and answered. */
    double startupSeconds() {
        return startupSeconds;
    }

    boolean isHealthy() {
        return detector.isHealthy();
    }

    /** Waits until every dismissed rank has closed its channel, and tells whether they all did. */
    boolean awaitDeparture(Duration timeout) throws InterruptedException {
        for (Thread listener : listeners) {
            if (!listener.join(timeout)) {
                return false;
            }
        }
        return true;
    }

    /** Sends an order to the ranks from {@code first} up to {@code end}, each on a thread of its own, and awaits the replies. */
    synchronized List<Reply> exchange(
            String phase, int first, int end, Duration timeout, ObjIntConsumer<RankChannel> send) {
        AtomicReferenceArray<Reply> replies = new AtomicReferenceArray<>(end);
        site.noteTimeout(timeout);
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
            startupSeconds = (System.nanoTime() - site.startTime()) / 1e9;
        }
        return IntStream.range(first, end).mapToObj(replies::get).toList();
    }

    private RuntimeException end(RuntimeException failure) {
        detector.abandon(failure);
        site.kill();
        return failure;
    }

    private void startExchange(int rank, ObjIntConsumer<RankChannel> send, AtomicReferenceArray<Reply> replies) {
        EXCHANGES.execute(() -> {
            try {
                RankChannel channel = site.channels().get(rank).data();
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
