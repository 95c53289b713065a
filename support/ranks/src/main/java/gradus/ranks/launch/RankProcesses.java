package gradus.ranks.launch;

import gradus.core.RunFailedException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Executor;
import java.util.concurrent.Executors;
import java.util.concurrent.atomic.AtomicReferenceArray;
import java.util.function.Consumer;
import java.util.stream.IntStream;

/** Running ranks as the caller holds them. They serve one job after another, until a fault ends them all. */
final class RankProcesses {
    private static final Executor TALKERS = Executors.newCachedThreadPool(
            Thread.ofPlatform().name("gradus-talker").daemon().factory());

    /** Wherever the ranks run. */
    interface Site {
        List<Lines> lines();

        /** The transport, in a few words. */
        String description();

        /** The {@link System#nanoTime} at which the ranks were started. */
        long startTime();

        /** What can be said about a rank's death; empty, or beginning with a space. */
        String lastWords();

        /** Ends the ranks at once. */
        void kill();

        /** Lets idle ranks leave in good order. */
        void dismiss();
    }

    /** One rank's result, and its seconds in each phase. */
    record Answer<T>(T value, Map<String, Double> phases) {}

    private final Site site;
    private final FailureDetector watch;
    private final List<Thread> listeners = new ArrayList<>();
    private volatile double startupSeconds;

    RankProcesses(Site site) {
        this.site = site;
        this.watch = new FailureDetector(site.lines().size(), site::lastWords);
        for (Lines lines : site.lines()) {
            int rank = listeners.size();
            listeners.add(Thread.ofPlatform()
                    .name("gradus-listener")
                    .daemon()
                    .start(() -> watch.listen(rank, lines.status())));
        }
    }

    Site site() {
        return site;
    }

    /** From the start of the ranks until they had joined each other and answered. */
    double startupSeconds() {
        return startupSeconds;
    }

    boolean isHealthy() {
        return watch.isHealthy();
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

    /** Gives an order to the ranks from {@code first} up to {@code end}, and holds a conversation with each on a thread of its own. */
    synchronized <T> List<Answer<T>> order(
            Order order,
            long job,
            String phase,
            int first,
            int end,
            Duration timeout,
            RankGroup.Conversation<T> conversation) {
        AtomicReferenceArray<Answer<T>> answers = new AtomicReferenceArray<>(end);
        try {
            if (watch.isHealthy()) {
                watch.begin(phase, first, end);
                IntStream.range(first, end)
                        .forEach(rank -> talk(rank, channel -> {
                            channel.writeText(order.name());
                            channel.writeLong(job);
                            channel.writeText(phase);
                            answers.set(
                                    rank, new Answer<>(conversation.with(rank, channel), readPhases(rank, channel)));
                        }));
            }
            watch.await(timeout);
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
        return IntStream.range(first, end).mapToObj(answers::get).toList();
    }

    private RuntimeException end(RuntimeException failure) {
        watch.abandon(failure);
        site.kill();
        return failure;
    }

    private void talk(int rank, Consumer<RankChannel> exchange) {
        TALKERS.execute(() -> {
            try {
                exchange.accept(site.lines().get(rank).data());
                watch.finished(rank);
            } catch (RankChannel.ClosedException e) {
                // The rank's listener sees the same, after any last report.
            } catch (RuntimeException e) {
                watch.fail(e);
            } catch (Error e) {
                watch.fail(new RunFailedException("The exchange with rank " + rank + " failed: " + e, e));
            }
        });
    }

    private static Map<String, Double> readPhases(int rank, RankChannel channel) {
        if (channel.readLong() != Order.END_MARK) {
            throw new IllegalStateException("the caller did not read all that rank " + rank + " wrote");
        }
        Map<String, Double> phases = new LinkedHashMap<>();
        for (int left = channel.readInt(); left > 0; left--) {
            phases.put(channel.readText(), channel.readLong() / 1e9);
        }
        return Collections.unmodifiableMap(phases);
    }
}
