package gradus.grading.sandbox;

import gradus.core.RunFailedException;
import gradus.core.UnavailableException;
import gradus.grading.child.ChildLoop;
import gradus.grading.child.ChildLoop.Status;
import gradus.grading.sandbox.SubmissionFailure.Cause;
import gradus.platform.ChildOutput;
import gradus.platform.ChildOutput.Answer;
import gradus.platform.ChildProcess;
import gradus.platform.Cleanup;
import gradus.platform.MappedFile;
import gradus.platform.Scratch;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.OptionalInt;
import java.util.stream.Stream;
import org.apache.commons.io.function.Uncheck;
import org.apache.commons.lang3.EnumUtils;

/** A running child program, as the parent sees it. The parent holds the clock and enforces the limits. */
public final class Child implements AutoCloseable {
    private static final Duration START_LIMIT = Duration.ofSeconds(60);

    /** Longer than most timed calls, so that looking at a child does not disturb them. */
    private static final Duration PATROL = Duration.ofMillis(200);

    /** A child that gets less than this share of the time is not waited for. */
    private static final int MOST_STARVATION = 12;

    private static final int PRINTED_LINES = 8;

    private final ChildProcess process;
    private final ProcessTree tree;
    private final Path home;
    private final MappedFile exchangeFile;
    private final SandboxLimits limits;
    private final long memoryBytes;
    private final int cores;

    private MemorySegment exchange = MemorySegment.NULL;
    private Duration timeLeft;
    private boolean greeted;
    private long lastPatrol = System.nanoTime();

    Child(ChildProcess process, Path home, MappedFile exchangeFile, SandboxLimits limits, long memoryBytes, int cores) {
        this.cores = cores;
        this.process = process;
        this.tree = new ProcessTree(process);
        this.home = home;
        this.exchangeFile = exchangeFile;
        this.limits = limits;
        this.memoryBytes = memoryBytes;
        this.timeLeft = limits.total();
    }

    /** Memory of at least this size that the child sees from its next request on. It can write there at any time. */
    public MemorySegment exchange(long bytes) {
        if (bytes > exchange.byteSize()) {
            exchange = Uncheck.get(() -> exchangeFile.reserveAndMap(Math.max(bytes, 1 << 20), Arena.ofAuto()));
        }
        return exchange;
    }

    /**
     * Sends words, which hold no tab or line break, and waits for the answer. Throws {@link SubmissionFailure} if the
     * child throws, ends or passes a limit. In the last two cases it is dead afterwards.
     */
    public Answer call(String... words) {
        greet();
        if (!timeLeft.isPositive()) {
            throw outOfTime(timeLeft);
        }
        return request(timeLeft.compareTo(limits.call()) < 0 ? timeLeft : limits.call(), words);
    }

    /** The lines of the answer, made safe to show. */
    public List<String> lines(String... words) {
        return Stream.of(call(words).text().split("\t", -1))
                .map(ChildOutput::printable)
                .toList();
    }

    /** The same for a request whose time is the grader's own work, and so is not charged to the submission. */
    public Answer callWithin(Duration limit, String... words) {
        greet();
        Duration before = timeLeft;
        try {
            return request(limit, words);
        } finally {
            timeLeft = before;
        }
    }

    /** Waits until the child is ready. Nothing of the submission has run yet, so a failure is the grader's. */
    public void greet() {
        if (!greeted) {
            greeted = true;
            try {
                callWithin(START_LIMIT, ChildLoop.HELLO);
            } catch (SubmissionFailure e) {
                throw new RunFailedException(
                        "A child process did not start. " + e.reason() + " " + String.join(" ", printed()), e);
            }
        }
    }

    /** The last lines that it printed since this was last asked. */
    public List<String> printed() {
        return process.output().takeLastLines(PRINTED_LINES);
    }

    /** What remains of the time for all its calls. */
    public Duration timeLeft() {
        return timeLeft;
    }

    /** Gives a restarted child only the time that the previous one had left. */
    public void setTimeLeft(Duration timeLeft) {
        this.timeLeft = timeLeft;
    }

    public boolean isAlive() {
        return process.isAlive();
    }

    public ProcessTree processes() {
        return tree;
    }

    @Override
    public void close() {
        if (process.tree().size() == 1) {
            process.kill(); // It has no ranks to end, and a JVM that is asked to end waits 0.3 s for its reader of
            // requests.
        }
        process.close();
        Scratch.delete(home);
        Uncheck.run(exchangeFile::close);
    }

    private Answer request(Duration limit, String... words) {
        CallClock clock = new CallClock(tree, cores, PATROL);
        try {
            process.request(
                    exchange.byteSize() + "\t" + String.join("\t", words),
                    ChildLoop.LONGEST_REPLY,
                    1024L * limits.outputKb());
            while (true) {
                switch (process.output().next(PATROL)) {
                    case Answer(String text, double seconds) -> {
                        if (System.nanoTime() - lastPatrol > PATROL.toNanos()) {
                            patrol(); // Calls that are each too short for one could otherwise pile memory up unseen.
                        }
                        return new Answer(accepted(text), seconds);
                    }
                    case ChildOutput.Silence _ -> {
                        patrol();
                        clock.look();
                        if (clock.charged().compareTo(limit) > 0) {
                            throw outOfTime(limit);
                        }
                        if (clock.awake()
                                        .compareTo(limits.call()
                                                .multipliedBy(MOST_STARVATION)
                                                .plus(START_LIMIT))
                                > 0) {
                            process.kill();
                            throw new UnavailableException("It is so busy that the submission hardly got a core.");
                        }
                    }
                    case ChildOutput.Flood _ ->
                        throw stop(
                                Cause.STOPPED,
                                "It printed more than " + limits.outputKb() + " KB in one call, and was stopped.");
                    case ChildOutput.End _ -> throw ended();
                }
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new RunFailedException("The grading was interrupted.", e);
        } finally {
            timeLeft = timeLeft.minus(clock.charged());
        }
    }

    private String accepted(String answer) {
        String[] parts = answer.split(" ", 2);
        String text = parts.length > 1 ? parts[1] : "";
        if (parts[0].equals(Status.OK.name())) {
            return text;
        }
        List<String> lines = List.of(text.split("\t", -1));
        String first = ChildOutput.printable(lines.getFirst());
        List<String> details = lines.stream()
                .skip(1)
                .map(rest -> "  " + ChildOutput.printable(rest))
                .toList();
        throw switch (EnumUtils.getEnum(Status.class, parts[0], Status.THREW)) {
            case UNAVAILABLE -> new UnavailableException(first);
            case MISHAP -> new SubmissionFailure(Cause.THREW, first, details);
            case REFUSED -> new SubmissionFailure(Cause.REFUSED, first, details);
            case FATAL -> stop(Cause.STOPPED, first);
            case STUCK -> {
                process.kill();
                yield new SubmissionFailure(Cause.STUCK, first, details);
            }
            case OK, THREW -> thrown(first, details);
        };
    }

    private RuntimeException thrown(String exception, List<String> details) {
        if (exception.startsWith(OutOfMemoryError.class.getName())) {
            return exception.contains("native thread") ? outOfThreads() : stop(Cause.STOPPED, tooMuchMemory());
        }
        return new SubmissionFailure(
                Cause.THREW, "It threw " + exception.replaceFirst("^java\\.lang\\.", "") + ".", details);
    }

    private void patrol() {
        lastPatrol = System.nanoTime();
        ProcessTree.Usage usage = tree.usage();
        if (usage.threads() > limits.processes()) {
            throw stop(Cause.TOO_MANY_THREADS, tooManyThreads());
        }
        if (usage.residentBytes() > memoryBytes + exchange.byteSize()) {
            throw stop(Cause.STOPPED, tooMuchMemory());
        }
    }

    private SubmissionFailure outOfTime(Duration limit) {
        return stop(
                Cause.TOO_SLOW,
                limit.compareTo(limits.call()) < 0
                        ? "Its calls took more than " + seconds(limits.total()) + " in all, and it was stopped."
                        : "It had not returned after " + seconds(limit) + ", and was stopped.");
    }

    private static String seconds(Duration time) {
        return String.format(Locale.ROOT, "%.1f s", time.toMillis() / 1e3);
    }

    private SubmissionFailure ended() throws InterruptedException {
        // Ctrl-C reaches the child too, perhaps first. That must never become a grade.
        Thread.sleep(PATROL);
        if (Cleanup.isShuttingDown()) {
            throw new InterruptedException();
        }
        OptionalInt exit = process.awaitExit(Duration.ZERO);
        String status = exit.isEmpty() ? "" : " with status " + exit.getAsInt();
        return stop(Cause.STOPPED, "Its process ended" + status + " before the call returned.");
    }

    private RuntimeException outOfThreads() {
        boolean hostAllows = HostThreads.hardLimit() >= limits.processes()
                && HostThreads.canStart(limits.processes() - tree.usage().threads());
        SubmissionFailure failure = stop(Cause.TOO_MANY_THREADS, tooManyThreads());
        return hostAllows
                ? failure
                : new UnavailableException("It allows fewer threads than the assignment does. Raise its"
                        + " limit on processes: ulimit -u, a container's pids limit, or Tango's VM_ULIMIT_USER_PROC.");
    }

    private String tooManyThreads() {
        return "It went past the limit of " + limits.processes() + " threads and processes.";
    }

    private String tooMuchMemory() {
        return "It went past the limit of " + limits.memoryMb() + " MB of memory.";
    }

    private SubmissionFailure stop(Cause how, String reason) {
        process.kill();
        return new SubmissionFailure(how, reason);
    }
}
