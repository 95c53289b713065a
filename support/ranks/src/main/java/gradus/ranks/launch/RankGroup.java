package gradus.ranks.launch;

import gradus.core.BadInputException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;

/**
 * A job's ranks, each holding one {@link RankProgram}, as seen from the JVM that wants the work done. Use it from any
 * thread, one at a time.
 *
 * <p>If a rank throws, dies or stalls, the call in progress ends every rank and throws an exception that names the rank
 * and the phase. After a job that went well the ranks stay up for a while, so the next one starts at once.
 */
public final class RankGroup implements AutoCloseable {
    private static final AtomicLong JOBS = new AtomicLong();

    /** The caller's side of a call. It runs once for each rank, all at the same time. */
    @FunctionalInterface
    public interface Conversation<T> {
        T with(int rank, RankChannel channel);
    }

    private final long job = JOBS.incrementAndGet();
    private final RankProcesses crew;
    private final Consumer<RankProcesses> release;
    private final int size;
    private final Duration timeout;
    private List<Map<String, Double>> phases = List.of();
    private boolean closed;

    private RankGroup(
            RankProcesses crew, Consumer<RankProcesses> release, int size, Duration timeout, Class<?> program) {
        this.crew = crew;
        this.release = release;
        this.size = size;
        this.timeout = timeout;
        crew.order(Order.OPEN, job, RankServer.START_UP, 0, size, LocalSite.startLimit(timeout), (_, channel) -> {
            channel.writeLong(size);
            channel.writeText(program.getName());
            return true;
        });
    }

    /**
     * Starts {@code ranks} ranks on this host, or reuses idle ones. Under the user's own launcher, {@code native} takes
     * the first {@code ranks} of the processes that it started.
     */
    public static RankGroup open(
            Transport transport, int ranks, Duration timeout, Class<? extends RankProgram> program) {
        Optional<RankProcesses> given = transport == Transport.NATIVE ? UserLaunch.crew() : Optional.empty();
        int most = given.map(crew -> crew.site().lines().size()).orElse(transport.maxRanks());
        if (ranks < 1 || ranks > most) {
            String why = given.isPresent() ? ", the number of processes launched" : " on transport " + transport;
            throw new BadInputException("The rank count must be from 1 to " + most + why + ", not " + ranks + ".");
        }
        return given.isPresent()
                ? new RankGroup(given.get(), _ -> {}, ranks, timeout, program)
                : open(transport.launcher(), ranks, timeout, program);
    }

    static RankGroup open(RankLauncher launcher, int ranks, Duration timeout, Class<? extends RankProgram> program) {
        RankProcesses crew = RankPool.take(launcher, ranks)
                .orElseGet(() -> new RankProcesses(LocalSite.start(launcher, ranks, timeout)));
        return new RankGroup(crew, idle -> RankPool.keep(launcher, idle), ranks, timeout, program);
    }

    /** Ends the ranks that earlier jobs left idle, which otherwise go after some seconds or with this JVM. */
    public static void dismissIdle() {
        RankPool.dismissAll();
    }

    public int size() {
        return size;
    }

    /** The transport and its library, such as "native (Open MPI)". */
    public String description() {
        return crew.site().description();
    }

    /** How long these ranks took to start, even if an earlier job paid for it. */
    public double startupSeconds() {
        return crew.startupSeconds();
    }

    /** Has every rank {@link RankProgram#serve} once, starting in {@code phase}. Gives the results in rank order. */
    public <T> List<T> call(String phase, Conversation<T> conversation) {
        List<RankProcesses.Answer<T>> answers = serve(phase, 0, size, conversation);
        phases = answers.stream().map(RankProcesses.Answer::phases).toList();
        return answers.stream().map(RankProcesses.Answer::value).toList();
    }

    /** The same for one rank alone, which must then need no other. */
    public <T> T callOne(int rank, String phase, Conversation<T> conversation) {
        return serve(phase, Objects.checkIndex(rank, size), rank + 1, conversation)
                .getFirst()
                .value();
    }

    private <T> List<RankProcesses.Answer<T>> serve(String phase, int first, int end, Conversation<T> conversation) {
        if (closed) {
            throw new IllegalStateException("the group is closed");
        }
        UserLaunch.setTimeout(timeout);
        return crew.order(Order.SERVE, job, phase, first, end, timeout, conversation);
    }

    /** For each rank, the seconds of the last call in each of its phases, by the rank's own clock. */
    public List<Map<String, Double>> phases() {
        return phases;
    }

    @Override
    public void close() {
        if (closed) {
            return;
        }
        closed = true;
        if (crew.isHealthy()) {
            crew.order(Order.CLOSE, job, "shut-down", 0, size, timeout, (_, _) -> true);
            release.accept(crew);
        } else {
            crew.site().kill();
        }
    }
}
