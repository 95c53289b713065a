package gradus.cli.course;

import static java.nio.file.StandardOpenOption.APPEND;
import static java.nio.file.StandardOpenOption.CREATE;

import gradus.cli.terminal.ExitStatus;
import gradus.cli.terminal.Subcommand;
import gradus.core.RunFailedException;
import gradus.grading.assignment.Assignment;
import gradus.grading.batch.SubmissionGrader;
import gradus.grading.engine.AssignmentFile;
import gradus.grading.engine.Grade;
import gradus.grading.engine.Grader;
import gradus.grading.engine.Mode;
import gradus.grading.intake.Deliverables;
import gradus.grading.intake.ExportLayout;
import gradus.grading.intake.Intake;
import gradus.grading.intake.Starter;
import gradus.grading.intake.Submission;
import gradus.grading.platform.Platform;
import gradus.platform.FileErrors;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import picocli.CommandLine.Command;
import picocli.CommandLine.Parameters;

/** What the scripts of {@code assignment package} run. They come with their own jar, so this command may change. */
@Command(name = "autograde", hidden = true, description = "Grade one submission, and report as a platform wants it.")
public final class AutogradeCommand extends Subcommand {
    @Parameters(index = "0", paramLabel = "PLATFORM")
    Platform platform = Platform.GRADESCOPE;

    @Parameters(index = "1", paramLabel = "ASSIGNMENT_DIR")
    Path folder = Path.of("");

    @Parameters(index = "2", paramLabel = "SUBMISSION")
    Path path = Path.of("");

    @Override
    protected int run() {
        Assignment assignment = AssignmentFile.read(folder);
        Starter starter = Starter.of(AssignmentFile.fileIn(folder));
        Submission submission = new Intake(
                        Deliverables.of(assignment), starter, ExportLayout.STUDENT, List.of(), _ -> {})
                .read(List.of(path))
                .getFirst();
        Grade grade;
        try (Grader grader = new Grader(Mode.STAFF)) {
            grade = new SubmissionGrader(assignment, sources -> grader.grade(assignment, sources, _ -> {}))
                    .mark(submission.content());
        }
        platform.report(assignment.title(), submission.remarks(), grade).lines().forEach(terminal::line);
        terminal.result(grade);
        if (platform != Platform.ACTIONS) {
            return ExitStatus.DONE;
        }
        String summary = System.getenv("GITHUB_STEP_SUMMARY");
        if (summary != null) {
            String text = Platform.stepSummary(assignment.title(), submission.remarks(), grade);
            try {
                Files.writeString(Path.of(summary), text, CREATE, APPEND);
            } catch (IOException e) {
                throw new RunFailedException(summary + " could not be written: " + FileErrors.reason(e) + ".", e);
            }
        }
        boolean failed = grade.items().stream().anyMatch(item -> item.outcome() == Grade.Outcome.FAILED);
        return failed || grade.fault() != null ? ExitStatus.FAILED : ExitStatus.DONE;
    }
}
