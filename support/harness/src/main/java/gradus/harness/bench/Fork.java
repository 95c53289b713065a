package gradus.harness.bench;

import gradus.core.BadInputException;
import gradus.core.GradusException;
import gradus.core.RunFailedException;
import gradus.core.UnavailableException;
import gradus.harness.WrongResultException;
import gradus.harness.results.Status;
import gradus.platform.ChildJvm;
import gradus.platform.ChildOutput;
import gradus.platform.ChildProcess;
import gradus.platform.TemporarySpace;
import java.io.IOException;
import java.io.Serializable;
import java.time.Duration;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.apache.commons.lang3.SerializationUtils;
import org.jspecify.annotations.Nullable;

/**
 * Runs a task in a JVM of its own. One variant's compiled code, type profiles and garbage would otherwise affect the
 * next one's time, and one crash would end the whole run.
 */
public final class Fork {
    private static final int TAIL_LINES = 8;

    /** So that a child that is stopped can end its ranks, and remove their files and shared memory. */
    private static final Duration GRACE = Duration.ofSeconds(5);

    /** A JVM's exit statuses after SIGINT and SIGTERM. */
    private static final List<Integer> INTERRUPTED = List.of(130, 143);

    /** Work for another JVM. */
    public interface Task<T extends Serializable> extends Serializable {
        T run();

        /** Variables to add to that JVM's environment. */
        default Map<String, String> environment() {
            return Map.of();
        }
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

    /** Returns only when the child has ended, so its memory and its GPU are free for the next task. */
    @SuppressWarnings("unchecked") // The child answers with this task's own result type.
    public static <T extends Serializable> Reply<T> call(Task<T> task, Duration limit) {
        ProcessBuilder jvm = new ProcessBuilder(ChildJvm.command(Fork.class, List.of()));
        jvm.environment().putAll(task.environment());
        try (ChildProcess child = new ChildProcess(jvm, GRACE)) {
            child.request(encode(task), Integer.MAX_VALUE, Long.MAX_VALUE);
            ChildOutput.Event event = child.output().next(limit);
            if (event instanceof ChildOutput.Silence) {
                return Reply.failed("it had not finished after " + limit.toSeconds() + " s, and was stopped");
            }
            int status = child.awaitExit(GRACE).orElse(-1);
            if (INTERRUPTED.contains(status)) {
                Thread.sleep(GRACE); // Ctrl-C may have reached the child first. Then this JVM ends meanwhile.
            }
            String tail = String.join(" ", child.output().takeLastLines(TAIL_LINES));
            return event instanceof ChildOutput.Answer answer
                    ? (Reply<T>) decode(answer.text())
                    : Reply.failed(("its JVM ended with status " + status + ". " + tail).strip());
        } catch (IOException e) {
            return Reply.failed("its JVM could not be run: " + e.getMessage());
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new RunFailedException("The measurement was interrupted.", e);
        }
    }

    /** The child's side. */
    public static void main(String[] args) throws InterruptedException {
        String[] markAndTask = ChildJvm.requests(() -> System.exit(1)).take().split("\t", 2);
        System.out.println(markAndTask[0] + encode(attempt((Task<?>) decode(markAndTask[1]))));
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
            return Reply.failed(
                    TemporarySpace.explain(e).map(Throwable::getMessage).orElse("it threw " + e));
        }
    }

    private static String encode(Serializable value) {
        return Base64.getEncoder().encodeToString(SerializationUtils.serialize(value));
    }

    private static Object decode(String text) {
        return SerializationUtils.deserialize(Base64.getDecoder().decode(text.strip()));
    }
}
