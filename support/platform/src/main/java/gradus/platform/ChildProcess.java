package gradus.platform;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.OptionalInt;
import java.util.UUID;
import java.util.stream.Stream;

/**
 * A process and all that it starts. They end when this is closed, or when Ctrl-C ends the JVM.
 *
 * <p>A request is one line on the child's standard input: a random mark, a tab and text. The reply is a line that starts
 * with the mark, which sets it apart from whatever else is printed. {@link ChildJvm#requests} is the child's side.
 */
public final class ChildProcess implements AutoCloseable {
    private static final Duration KILL_LIMIT = Duration.ofSeconds(5);
    private static final Duration TOOL_LIMIT = Duration.ofSeconds(20);

    private final Process process;
    private final ChildOutput output;
    private final Cleanup cleanup;

    /** @param grace how long the child may take to clean up when it is asked to end; with zero it is killed at once */
    public ChildProcess(ProcessBuilder builder, Duration grace) throws IOException {
        process = builder.redirectErrorStream(true).start();
        output = new ChildOutput(process.getInputStream());
        cleanup = new Cleanup(() -> end(grace));
    }

    /** Runs a small tool of the system. False if it fails, hangs or is not installed. */
    public static boolean succeeds(List<String> command) {
        try (ChildProcess tool = new ChildProcess(new ProcessBuilder(command), Duration.ZERO)) {
            return tool.awaitExit(TOOL_LIMIT).orElse(1) == 0;
        } catch (IOException notInstalled) {
            return false;
        }
    }

    /**
     * Sends a line of text. Its reply will come through {@link #output}.
     *
     * @param longestReply the characters of one line that are kept in memory
     * @param outputLimit the bytes that the child may print from now on, beside the reply
     */
    public void request(String text, int longestReply, long outputLimit) {
        String mark = UUID.randomUUID().toString();
        byte[] line = (mark + "\t" + text + "\n").getBytes(UTF_8);
        output.expect(mark, longestReply, outputLimit);
        try {
            process.getOutputStream().write(line);
            process.getOutputStream().flush();
        } catch (IOException dead) {
            // The caller learns of that when the output ends.
        }
    }

    public ChildOutput output() {
        return output;
    }

    public boolean isAlive() {
        return process.isAlive();
    }

    /** The child and its descendants; empty once the child has ended. */
    public List<ProcessHandle> tree() {
        return process.isAlive()
                ? Stream.concat(Stream.of(process.toHandle()), process.descendants())
                        .toList()
                : List.of();
    }

    /** Closes the child's standard input, which is also what it sees if this JVM is killed. */
    public void hangUp() {
        try {
            process.getOutputStream().close();
        } catch (IOException dead) {
            // There is nobody to tell.
        }
    }

    /** The exit status; empty if the child is still running after so long. */
    public OptionalInt awaitExit(Duration limit) {
        try {
            process.waitFor(limit); // Not onExit, which needs a free thread of the common pool.
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
        return process.isAlive() ? OptionalInt.empty() : OptionalInt.of(process.exitValue());
    }

    public void kill() {
        end(Duration.ZERO);
    }

    @Override
    public void close() {
        cleanup.close();
    }

    private void end(Duration grace) {
        List<ProcessHandle> tree = tree(); // Orphans cannot be found afterwards.
        if (grace.isPositive()) {
            process.toHandle().destroy();
            awaitExit(grace);
        }
        ChildJvm.kill(process.toHandle());
        tree.forEach(ProcessHandle::destroyForcibly);
        awaitExit(KILL_LIMIT);
    }
}
