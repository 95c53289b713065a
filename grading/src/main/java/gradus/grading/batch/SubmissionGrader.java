package gradus.grading.batch;

import gradus.grading.assignment.Assignment;
import gradus.grading.assignment.RubricItem;
import gradus.grading.engine.Grade;
import gradus.grading.engine.Grade.Outcome;
import gradus.grading.intake.Submission;
import gradus.platform.Scratch;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.apache.commons.io.FileUtils;
import org.apache.commons.lang3.function.Failable;

/** Gives any submission a {@link Grade}: the engine's, a failure with its reason, or one that is marked as a fault. */
public record SubmissionGrader(Assignment assignment, Function<Path, Grade> engine) {

    /**
     * Ctrl-C reaches the submission's process too, whose death looks like its own failure. This gives Gradus time to
     * start shutting down, after which no file can be written.
     */
    private static final Duration SIGNAL_DELAY = Duration.ofMillis(200);

    public Grade mark(Submission.Content content) {
        List<RubricItem> rubric = assignment.rubric();
        return switch (content) {
            case Submission.Sources(var files) -> Grade.unlessFaulty(rubric, List.of(), () -> run(files));
            case Submission.Refused(String reason) ->
                new Grade(Grade.allItems(rubric, Outcome.FAILED, reason), null, List.of());
            case Submission.Unreadable(String reason) -> Grade.faulty(rubric, reason, List.of());
        };
    }

    private Grade run(Map<String, byte[]> files) throws IOException {
        try (Scratch scratch = Scratch.folder("submission")) {
            for (var source : files.entrySet()) {
                FileUtils.writeByteArrayToFile(
                        scratch.path().resolve(source.getKey()).toFile(), source.getValue());
            }
            Grade grade = engine.apply(scratch.path());
            if (grade.items().stream().anyMatch(item -> item.outcome() == Outcome.FAILED)) {
                Failable.run(() -> Thread.sleep(SIGNAL_DELAY));
            }
            return grade;
        }
    }
}
