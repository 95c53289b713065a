package gradus.cli.course;

import gradus.cli.terminal.ExitStatus;
import gradus.cli.terminal.Subcommand;
import gradus.core.UnavailableException;
import gradus.core.Words;
import gradus.grading.course.CourseFolder;
import gradus.grading.engine.AssignmentFile;
import gradus.grading.platform.Packager;
import gradus.grading.platform.Platform;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(name = "package", description = "Write the autograder for Gradescope, Autolab or GitHub Actions.")
final class AssignmentPackageCommand extends Subcommand {
    @Parameters(paramLabel = "DIR", description = "The folder that holds assignment.toml.")
    Path folder = Path.of("");

    @Option(names = "--for", required = true, paramLabel = "gradescope|autolab|actions", description = "The platform.")
    Platform platform = Platform.GRADESCOPE;

    @Option(names = "--out", paramLabel = "OUT", description = "The folder to write to (default: DIR/dist/PLATFORM).")
    @Nullable
    Path out;

    @Option(names = "--java", paramLabel = "JDK", description = "Pack this Linux Java, so that none is installed.")
    @Nullable
    Path java;

    private record Report(String platform, List<String> files, List<String> steps) {}

    @Override
    protected int run() {
        Path usual = AssignmentFile.fileIn(folder).resolveSibling("dist").resolve(Words.of(platform));
        Packager.Written written = new Packager(folder, ownJar(), java).write(platform, out == null ? usual : out);
        CourseFolder.of(folder).staleness().ifPresent(terminal::error);
        List<String> files = written.files().stream().map(Path::toString).toList();
        files.forEach(file -> terminal.line("Wrote " + file));
        terminal.line("");
        for (int i = 0; i < written.steps().size(); i++) {
            terminal.labelled((i + 1) + ".", 3, written.steps().get(i));
        }
        terminal.result(new Report(Words.of(platform), files, written.steps()));
        return ExitStatus.DONE;
    }

    private static Path ownJar() {
        Path jar = Path.of(System.getProperty("java.class.path"));
        if (!Files.isRegularFile(jar)) {
            throw new UnavailableException("A package holds Gradus's own jar. Run ./gradus, or java -jar gradus.jar.");
        }
        return jar;
    }
}
