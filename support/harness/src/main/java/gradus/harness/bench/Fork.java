package gradus.harness.bench;

import gradus.core.BadInputException;
import gradus.core.GradusException;
import gradus.core.RunFailedException;
import gradus.core.UnavailableException;
import gradus.harness.WrongResultException;
import gradus.platform.ChildJvm;
import gradus.platform.Cleanup;
import java.io.BufferedReader;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.ObjectInputStream;
import java.io.ObjectOutputStream;
import java.io.OutputStream;
import java.io.Serializable;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Base64;
import java.util.Deque;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import org.jspecify.annotations.Nullable;

/**
 * Runs a task in a JVM of its own. One variant's compiled code, type profiles and garbage would otherwise colour the
 * next one's time, and one crash would end the whole run.
 */
public final class Fork {
    /** Marks the reply among whatever else the child and its native libraries print. */
    private static final String REPLY = "gradus-reply:";

    private static final int LAST_WORDS_LINES = 8;
    private static final Duration GRACE = Duration.ofSeconds(5);

    /** Work for another JVM. */
    public interface Task<T extends Serializable> extends Serializable {
        T run();
    }

    /** How a task ended: {@code value} is there exactly when the status is OK, and {@code reason} when it is not. */
    public record Reply<T extends Serializable>(
            Status status, @Nullable T value, @Nullable String reason) implements Serializable {

        public static <T extends Serializable> Reply<T> skipped(String reason) {
            return new Reply<>(Status.SKIPPED, null, reason);
        }

        static <T extends Serializable> Reply<T> failed(String reason) {
            return new Reply<>(Status.FAILED, null, reason);
        }
    }

    private Fork() {}

    public static <T extends Serializable> Reply<T> call(Task<T> task, Duration limit) {
        try {
            Process child = new ProcessBuilder(ChildJvm.command(Fork.class, List.of()))
                    .redirectErrorStream(true)
                    .start();
            try (Cleanup _ = new Cleanup(() -> stop(child))) {
                FutureTask<Reply<T>> reply = new FutureTask<>(() -> converse(child, task));
                Thread.ofPlatform().daemon().start(reply);
                return reply.get(limit.toMillis(), TimeUnit.MILLISECONDS);
            }
        } catch (TimeoutException e) {
            return Reply.failed("it had not finished after " + limit.toSeconds() + " s, and was stopped");
        } catch (IOException | ExecutionException e) {
            return Reply.failed("its JVM could not be run: " + e.getMessage());
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new RunFailedException("The measurement was interrupted.", e);
        }
    }

    /** Asks before it kills, so that the child can end its ranks and remove their files and shared memory. */
    private static void stop(Process child) {
        child.toHandle().destroy();
        ChildJvm.awaitExit(List.of(child), GRACE);
        ChildJvm.kill(child);
    }

    @SuppressWarnings("unchecked") // The child answers with this task's own result type.
    private static <T extends Serializable> Reply<T> converse(Process child, Task<T> task)
            throws IOException, ClassNotFoundException, InterruptedException {
        child.getOutputStream().write(serialize(task));
        child.getOutputStream().flush();
        Reply<T> reply = null;
        Deque<String> lastWords = new ArrayDeque<>();
        BufferedReader output = child.inputReader();
        for (String line = output.readLine(); line != null; line = output.readLine()) {
            if (line.startsWith(REPLY)) {
                byte[] bytes = Base64.getDecoder().decode(line.substring(REPLY.length()));
                reply = (Reply<T>) deserialize(new ByteArrayInputStream(bytes));
            } else if (!line.isBlank() && !line.contains("incubator")) {
                lastWords.add(line.strip());
                if (lastWords.size() > LAST_WORDS_LINES) {
                    lastWords.remove();
                }
            }
        }
        int status = child.waitFor(); // Its memory and its GPU must be free before the next task starts.
        return reply != null
                ? reply
                : Reply.failed(("its JVM ended with status " + status + ". " + String.join(" ", lastWords)).strip());
    }

    /** The child's side. */
    public static void main(String[] args) throws IOException, ClassNotFoundException {
        Task<?> task = (Task<?>) deserialize(System.in);
        Thread.ofPlatform().daemon().start(Fork::exitWithParent);
        System.out.println("\n" + REPLY + Base64.getEncoder().encodeToString(serialize(attempt(task))));
        System.exit(0);
    }

    /** Runs the task in this JVM. */
    public static <T extends Serializable> Reply<T> attempt(Task<T> task) {
        try {
            return new Reply<>(Status.OK, task.run(), null);
        } catch (BadInputException | UnavailableException e) {
            return Reply.skipped(Objects.toString(e.getMessage()));
        } catch (WrongResultException e) {
            return Reply.failed("wrong result: " + e.getMessage());
        } catch (GradusException e) {
            return Reply.failed(Objects.toString(e.getMessage()));
        } catch (RuntimeException | Error e) {
            return Reply.failed("it threw " + e);
        }
    }

    /** The parent holds our standard input open for as long as it lives, however it dies. */
    private static void exitWithParent() {
        try {
            System.in.transferTo(OutputStream.nullOutputStream());
        } catch (IOException closed) {
            // The same news.
        }
        System.exit(1);
    }

    private static byte[] serialize(Serializable value) throws IOException {
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        try (ObjectOutputStream objects = new ObjectOutputStream(bytes)) {
            objects.writeObject(value);
        }
        return bytes.toByteArray();
    }

    private static Object deserialize(InputStream bytes) throws IOException, ClassNotFoundException {
        return new ObjectInputStream(bytes).readObject();
    }
}
