package gradus.ranks.launch;

import static java.util.Objects.requireNonNull;

import gradus.core.BadInputException;
import gradus.ranks.comm.Comm;
import gradus.ranks.launch.Order.Kind;
import gradus.ranks.launch.RankChannel.Reply;
import java.io.Serializable;
import java.lang.foreign.MemorySegment;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.IntFunction;
import java.util.function.ObjIntConsumer;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * A job's ranks, each holding one {@code S}, as seen from the JVM that wants the work done. A call runs on all of them at
 * once, always on the rank's own thread. Ranks may share a JVM, so their state is never static.
 *
 * <pre>{@code
 * try (RankGroup<Comm> world = RankGroup.open(transport, 4, timeout)) {
 *     RankGroup<Solver> solvers = world.create("start-up", Solver::new);
 *     List<Double> errors = solvers.call("compute", solver -> solver.iterate(10));
 * }
 * }</pre>
 *
 * <p>If a rank throws, dies or stalls, the call in progress ends every rank and throws an exception that names the rank
 * and the phase. After a job that went well the ranks stay up for a while, so the next job starts at once.
 */
public final class RankGroup<S> implements AutoCloseable {
    private static final AtomicLong JOBS = new AtomicLong();

    /** What the groups of one job share. */
    private static final class Job {
        final long number = JOBS.incrementAndGet();
        final RunningRanks processes;
        final int size;
        final Duration timeout;
        int states;
        List<Map<String, Double>> phases = List.of();
        boolean closed;

        Job(RunningRanks processes, int size, Duration timeout) {
            this.processes = processes;
            this.size = size;
            this.timeout = timeout;
        }
    }

    private final Job job;
    private final int state;
    private final int first;
    private final int end;

    private RankGroup(Job job, int state, int first, int end) {
        this.job = job;
        this.state = state;
        this.first = first;
        this.end = end;
    }

    /**
     * Starts so many ranks on this host, or reuses idle ones. Under the user's own launcher, {@code native} takes the
     * first so many of the processes that it started.
     */
    public static RankGroup<Comm> open(Transport transport, int ranks, Duration timeout) {
        Optional<RunningRanks> given = transport == Transport.NATIVE ? UserLaunch.processes() : Optional.empty();
        int most = given.map(RunningRanks::size).orElse(transport.maxRanks());
        if (ranks < 1 || ranks > most) {
            String why = given.isPresent() ? ", the number of processes launched" : " on transport " + transport;
            boolean threadsWould = given.isEmpty() && ranks > most && ranks <= Transport.THREADS.maxRanks();
            String cure = threadsWould ? " Use --transport threads." : "";
            throw new BadInputException(
                    "The rank count must be from 1 to " + most + why + ", not " + ranks + "." + cure);
        }
        return given.isPresent() ? begin(given.get(), ranks, timeout) : open(transport.launcher(), ranks, timeout);
    }

    static RankGroup<Comm> open(RankLauncher launcher, int ranks, Duration timeout) {
        RunningRanks processes =
                RankPool.take(launcher, ranks).orElseGet(() -> LocalRanks.start(launcher, ranks, timeout));
        return begin(processes, ranks, timeout);
    }

    /** Has each rank make an object, which it keeps until the job ends. Then it closes those that are closeable. */
    public <T> RankGroup<T> create(String phase, RankCall<S, T> constructor) {
        order(Kind.CREATE, phase, _ -> constructor, (_, _) -> {});
        return new RankGroup<>(job, job.states, first, end);
    }

    /** Only these ranks, which must then need no others. They keep their numbers. */
    public RankGroup<S> range(int firstRank, int count) {
        return new RankGroup<>(job, state, Objects.checkFromIndexSize(firstRank, count, end), firstRank + count);
    }

    public void run(String phase, RankCall.Action<S> action) {
        order(Kind.REPLY, phase, _ -> action, (_, _) -> {});
    }

    /** The replies, in rank order. */
    public <R extends Serializable> List<R> call(String phase, RankCall<S, R> request) {
        return callEach(phase, _ -> request);
    }

    /** The same with a request of its own for each rank. */
    @SuppressWarnings("unchecked") // Each rank replies with its request's result.
    public <R extends Serializable> List<R> callEach(String phase, IntFunction<RankCall<S, R>> requests) {
        return order(Kind.REPLY, phase, requests, (_, _) -> {}).stream()
                .map(reply -> (R) requireNonNull(reply.value()))
                .toList();
    }

    /** Copies the caller's memory for each rank to that rank's. The two may be cut differently, but are equally long. */
    public void send(String phase, IntFunction<Stream<MemorySegment>> from, RankCall<S, Stream<MemorySegment>> into) {
        order(Kind.READ, phase, _ -> into, (channel, rank) -> from.apply(rank).forEach(channel::write));
    }

    /** The reverse of {@link #send}. */
    public void receive(
            String phase, RankCall<S, Stream<MemorySegment>> from, IntFunction<Stream<MemorySegment>> into) {
        order(Kind.WRITE, phase, _ -> from, (channel, rank) -> into.apply(rank).forEach(channel::read));
    }

    /** For each rank, the seconds of the last call in each of its phases, by the rank's own clock. */
    public List<Map<String, Double>> phases() {
        return job.phases;
    }

    public int size() {
        return end - first;
    }

    /** The transport and its library, such as "native (Open MPI)". */
    public String description() {
        return job.processes.description;
    }

    /** How long these ranks took to start, even if an earlier job paid for it. */
    public double startupSeconds() {
        return job.processes.startupSeconds();
    }

    /** Ends the job, and with it every group of the job. */
    @Override
    public void close() {
        if (job.closed) {
            return;
        }
        try {
            if (job.processes.isHealthy()) {
                new RankGroup<>(job, Order.WORLD, 0, job.size).order(Kind.CLOSE, "shut-down", _ -> "", (_, _) -> {});
                job.processes.release();
            } else {
                job.processes.kill();
            }
        } finally {
            job.closed = true;
        }
    }

    private static RankGroup<Comm> begin(RunningRanks processes, int size, Duration timeout) {
        int[] ranks = IntStream.range(0, size).toArray();
        return new RankGroup<Comm>(new Job(processes, size, timeout), Order.WORLD, 0, size)
                .create(RankServer.START_UP, world -> world.subgroup(ranks));
    }

    private List<Reply> order(
            Kind kind, String phase, IntFunction<? extends Serializable> code, ObjIntConsumer<RankChannel> transfer) {
        synchronized (job) {
            if (job.closed) {
                throw new IllegalStateException("the group is closed");
            }
            int created = kind == Kind.CREATE ? ++job.states : 0;
            Duration limit = created == 1 ? LocalRanks.startLimit(job.timeout) : job.timeout;
            List<Reply> replies = job.processes.exchange(phase, first, end, limit, (channel, rank) -> {
                channel.writeOrder(new Order(kind, job.number, state, created, phase, code.apply(rank)));
                transfer.accept(channel, rank);
            });
            job.phases = replies.stream().map(Reply::phases).toList();
            return replies;
        }
    }
}
