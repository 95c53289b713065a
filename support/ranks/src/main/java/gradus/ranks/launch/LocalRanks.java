package gradus.ranks.launch;

import gradus.core.RunFailedException;
import gradus.platform.ChildOutput;
import gradus.platform.ChildProcess;
import gradus.platform.Cleanup;
import gradus.platform.Scratch;
import java.io.IOException;
import java.net.StandardProtocolFamily;
import java.nio.channels.ServerSocketChannel;
import java.nio.channels.SocketChannel;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.TimeUnit;
import java.util.stream.Collectors;

/** Ranks that Gradus starts on this host, each connected to the caller by Unix sockets. */
final class LocalRanks extends RunningRanks {
    /** JVMs on a crowded machine may need longer to start than a short timeout allows. */
    private static final Duration SHORTEST_START_LIMIT = Duration.ofSeconds(30);

    /** How long idle ranks get to leave by themselves, which frees their memory and their GPUs for certain. */
    private static final Duration EXIT_LIMIT = Duration.ofSeconds(3);

    private static final int LINES_SHOWN = 20;

    final RankLauncher launcher;
    private final Scratch scratch;

    private final List<ChildProcess> processes = new CopyOnWriteArrayList<>();

    private final List<AutoCloseable> openEnds = new CopyOnWriteArrayList<>();

    private Runnable dismissal = this::hangUpAndWait;

    private LocalRanks(RankLauncher launcher, int ranks) {
        super(ranks, launcher.description(), System.nanoTime());
        this.launcher = launcher;
        this.scratch = JobFolder.create(launcher.sharedBytes(ranks));
    }

    static Duration startLimit(Duration timeout) {
        return timeout.compareTo(SHORTEST_START_LIMIT) > 0 ? timeout : SHORTEST_START_LIMIT;
    }

    static LocalRanks start(RankLauncher launcher, int ranks, Duration timeout) {
        LocalRanks started = new LocalRanks(launcher, ranks);
        try {
            started.launch(ranks, TimeUnit.NANOSECONDS.convert(startLimit(timeout)));
            return started;
        } catch (IOException | InterruptedException e) {
            started.kill();
            if (e instanceof InterruptedException) {
                Thread.currentThread().interrupt();
            }
            throw new RunFailedException(
                    "The ranks failed in phase 'start-up': " + e.getMessage() + "." + started.deathDetails(), e);
        }
    }

    @Override
    String deathDetails() {
        String output = processes.stream()
                .flatMap(process -> process.output().takeLastLines(LINES_SHOWN).stream())
                .filter(line -> line.chars().anyMatch(Character::isLetter))
                .limit(LINES_SHOWN)
                .collect(Collectors.joining("\n"));
        return " The transport was " + description + (output.isEmpty() ? "." : ", and the job printed:\n" + output);
    }

    @Override
    void release() {
        RankPool.keep(this);
    }

    @Override
    void kill() {
        processes.forEach(ChildProcess::kill);
        dismiss();
    }

    /** Lets idle ranks leave in good order. */
    void dismiss() {
        dismissal.run();
    }

    private void launch(int ranks, long limitNanos) throws IOException, InterruptedException {
        JobFolder folder = new JobFolder(scratch.path(), ranks);
        ServerSocketChannel[] servers = new ServerSocketChannel[2 * ranks];
        for (int socket = 0; socket < servers.length; socket++) {
            servers[socket] = ServerSocketChannel.open(StandardProtocolFamily.UNIX);
            openEnds.add(servers[socket]);
            servers[socket].bind(folder.socket(socket)).configureBlocking(false);
        }
        for (ProcessBuilder builder : launcher.launch(folder)) {
            processes.add(new ChildProcess(builder, Duration.ZERO));
            processes.getLast().request("", 1000, Long.MAX_VALUE); // Only the shell around an mpirun replies.
            openEnds.add(processes.getLast()::hangUp);
        }
        dismissal = new Cleanup(this::hangUpAndWait)::close; // The newest runs first, before the processes are killed.
        for (int rank = 0; rank < ranks; rank++) {
            SocketChannel data = accept(servers[2 * rank], rank, limitNanos);
            add(RankChannel.Pair.over(data, accept(servers[2 * rank + 1], rank, limitNanos)));
        }
        if (processes.isEmpty()) {
            scratch.close(); // No rank would outlive a killed caller to do it.
        }
    }

    private SocketChannel accept(ServerSocketChannel server, int rank, long limitNanos)
            throws IOException, InterruptedException {
        SocketChannel connection;
        while ((connection = server.accept()) == null) {
            if (anyHasEnded()) {
                throw new IOException("a process ended before rank " + rank + " had started");
            } else if (System.nanoTime() - startTime > limitNanos) {
                throw new IOException("rank " + rank + " did not start in " + FailureDetector.seconds(limitNanos));
            }
            Thread.sleep(2);
        }
        openEnds.add(connection);
        server.close();
        return connection;
    }

    /** The shell around an mpirun outlives it, and so tells of its end by a reply. */
    private boolean anyHasEnded() throws InterruptedException {
        for (ChildProcess process : processes) {
            if (!(process.output().next(Duration.ZERO) instanceof ChildOutput.Silence)) {
                return true;
            }
        }
        return false;
    }

    /**
     * Ranks leave when their sockets close, which is also what they see if this JVM is killed. Ctrl-C runs this during
     * an exchange, so it must take no lock, and every step bears running twice.
     */
    private void hangUpAndWait() {
        for (AutoCloseable end : openEnds) {
            try {
                end.close();
            } catch (Exception alreadyBroken) {
                // Whatever stays is killed below.
            }
        }
        long deadline = System.nanoTime() + EXIT_LIMIT.toNanos();
        processes.forEach(process -> process.awaitExit(Duration.ofNanos(deadline - System.nanoTime())));
        processes.forEach(ChildProcess::close);
        scratch.close();
        Scratch.clearLeftovers(); // A rank that was killed may have had files of its own.
    }
}
