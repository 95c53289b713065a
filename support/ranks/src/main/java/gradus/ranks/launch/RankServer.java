package gradus.ranks.launch;

import gradus.ranks.comm.Communicator;
import gradus.ranks.comm.Link;
import java.lang.reflect.Constructor;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import java.util.stream.IntStream;

/** The life of a rank: join the others, then carry out the caller's orders until the caller hangs up. */
final class RankServer {
    static final String START_UP = "start-up";

    private record Job(RankProgram program, Communicator group) {}

    private final RankChannel caller;
    private final Heartbeat pulse;
    private final Map<Long, Job> jobs = new HashMap<>();

    private RankServer(RankChannel caller, Heartbeat pulse) {
        this.caller = caller;
        this.pulse = pulse;
    }

    /**
     * Starts a rank on a thread of {@code threads}. The result is its link once the caller has hung up between orders.
     * If the caller goes at any other time, the result is cancelled, and the rank may still be computing.
     */
    static CompletableFuture<Link> start(Lines lines, ThreadGroup threads, Supplier<Link> join) {
        CompletableFuture<Link> ended = new CompletableFuture<>();
        Heartbeat pulse = new Heartbeat(lines.status(), threads);
        pulse.begin(START_UP);
        Thread.ofPlatform()
                .name("gradus-pulse")
                .daemon()
                .start(() -> pulse.beat(() -> {
                    threads.interrupt();
                    ended.cancel(false);
                }));
        RankServer server = new RankServer(lines.data(), pulse);
        Thread.ofPlatform().group(threads).name(threads.getName()).daemon().start(() -> {
            try {
                server.run(join, ended);
            } catch (RankChannel.ClosedException callerGone) {
                // There is nobody left to tell.
            } finally {
                ended.cancel(false);
            }
        });
        return ended;
    }

    private void run(Supplier<Link> join, CompletableFuture<Link> ended) {
        Link link;
        try {
            link = join.get();
            Communicator world = Communicator.world(link, pulse.activity());
            while (obeyNextOrder(world)) {
                answer();
            }
        } catch (Throwable failure) {
            pulse.reportFailure(failure);
            // Leaving now would make the peers fail too, and hide who was first.
            while (true) {
                caller.readLong();
            }
        } finally {
            pulse.stop();
            jobs.values().forEach(job -> job.program().close());
            caller.close();
        }
        ended.complete(link);
    }

    private boolean obeyNextOrder(Communicator world) throws ReflectiveOperationException {
        pulse.rest();
        Order order;
        try {
            order = Order.valueOf(caller.readText());
        } catch (RankChannel.ClosedException hungUp) {
            return false;
        }
        long id = caller.readLong();
        pulse.begin(caller.readText());
        switch (order) {
            case OPEN -> {
                Communicator group =
                        world.subgroup(IntStream.range(0, caller.readInt()).toArray());
                jobs.put(id, new Job(instantiate(caller.readText()), group));
            }
            case SERVE -> {
                Job job = Objects.requireNonNull(jobs.get(id));
                job.program().serve(job.group(), caller);
            }
            case CLOSE -> {
                if (jobs.size() == 1 && !world.isIdle()) {
                    throw new IllegalStateException("a request was never awaited, and would disturb the next job");
                }
                Objects.requireNonNull(jobs.remove(id)).program().close();
            }
        }
        return true;
    }

    private void answer() {
        Map<String, Long> phases = pulse.activity().nanosByPhase();
        caller.writeLong(Order.END_MARK);
        caller.writeLong(phases.size());
        phases.forEach((phase, nanos) -> {
            caller.writeText(phase);
            caller.writeLong(nanos);
        });
        caller.flush();
    }

    private static RankProgram instantiate(String name) throws ReflectiveOperationException {
        Constructor<? extends RankProgram> constructor =
                Class.forName(name).asSubclass(RankProgram.class).getDeclaredConstructor();
        constructor.setAccessible(true);
        return constructor.newInstance();
    }
}
