package gradus.cli.course;

import gradus.cli.terminal.ExitStatus;
import gradus.cli.terminal.ShellCommand;
import gradus.cli.terminal.Subcommand;
import gradus.grading.course.CourseFolder;
import gradus.grading.course.ShippedAssignment;
import gradus.grading.engine.AssignmentFile;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.Map;
import picocli.CommandLine.Command;
import picocli.CommandLine.Parameters;

@Command(name = "new", description = "Write an assignment to edit: its file, the students' starter and the solution.")
@SuppressWarnings("NullAway.Init") // picocli sets the parameters.
public final class AssignmentNewCommand extends Subcommand {
    @Parameters(index = "0", paramLabel = "NAME", description = "One of those in 'gradus assignment list'.")
    private String name;

    @Parameters(index = "1", paramLabel = "DIR", description = "The folder to write. Nothing in it is replaced.")
    private Path directory;

    private record Written(String name, String assignment, String starter, String solution) {}

    @Override
    protected int run() {
        ShippedAssignment shipped = ShippedAssignment.named(name);
        CourseFolder folder = CourseFolder.create(shipped, directory);
        terminal.line("Wrote " + shipped.id() + " to " + directory + ":");
        Map<String, String> written = new LinkedHashMap<>();
        written.put(AssignmentFile.NAME, "the shapes, rubric and limits, for the staff");
        for (String file : shipped.assignment().publicFiles().keySet()) {
            written.put(file, "the problem: its inputs and its reference");
        }
        written.put("starter/", "what students get; README.md is the handout");
        written.put("solution/", "the staff's solution");
        if (!shipped.wrong().isEmpty()) {
            written.put("wrong/", "solutions with mistakes, which must lose points");
        }
        int width = written.keySet().stream().mapToInt(String::length).max().orElseThrow() + 5;
        written.forEach((path, what) -> terminal.labelled("  " + path, width, what));
        terminal.line("\nAfter every edit, this proves the marks and updates the starter's rubric:");
        terminal.line("  gradus assignment check " + ShellCommand.quote(directory.toString()));
        terminal.result(new Written(
                shipped.id(),
                folder.file().toString(),
                folder.starter().toString(),
                folder.solution().toString()));
        return ExitStatus.DONE;
    }
}
