package gradus.grading.batch;

import gradus.core.GradusException;
import gradus.grading.assignment.Assignment;
import gradus.grading.engine.Grade;
import gradus.grading.intake.Submission;
import gradus.platform.Scratch;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Function;

/** Gives any submission a {@link Grade}: the engine's, a failure with its reason, or one that is marked as a fault. */
public record SubmissionGrader(Assignment assignment, Function<Path, Grade> engine) {

    /**
     * Ctrl-C reaches the submission's process too, whose death looks like its own failure. This gives Gradus time to
     * start shutting down, after which no file can be written.
     */
    private static final Duration SIGNAL_DELAY = Duration.ofMillis(200);

    public Grade mark(Submission.Content content) {
        try {
            return switch (content) {
                case Submission.Sources(var files) -> run(files);
                case Submission.Refused(String reason) ->
                    new Grade(all(assignment, Grade.Outcome.FAILED, reason), null, List.of());
                case Submission.Unreadable(String reason) -> fault(assignment, reason);
            };
        } catch (GradusException e) {
            return fault(assignment, String.valueOf(e.getMessage()));
        } catch (IOException | RuntimeException | VirtualMachineError e) {
            return fault(assignment, "The grader failed with " + e + ".");
        }
    }

    public static Grade fault(Assignment assignment, String reason) {
        return new Grade(all(assignment, Grade.Outcome.WITHHELD, "The grader failed."), reason, List.of());
    }

    private Grade run(Map<String, byte[]> files) throws IOException {
        try (Scratch scratch = Scratch.folder("submission")) {
            Path folder = scratch.path();
            for (Map.Entry<String, byte[]> source : files.entrySet()) {
                Path file = folder.resolve(source.getKey());
                Files.createDirectories(Objects.requireNonNull(file.getParent()));
                Files.write(file, source.getValue());
            }
            Grade grade = engine.apply(folder);
            if (grade.items().stream().anyMatch(item -> item.outcome() == Grade.Outcome.FAILED)) {
                LockSupport.parkNanos(SIGNAL_DELAY.toNanos());
            }
            return grade;
        }
    }

    private static List<Grade.Item> all(Assignment assignment, Grade.Outcome outcome, String reason) {
        return Grade.allItems(assignment.rubric(), outcome, reason, null);
    }
}
