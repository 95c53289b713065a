package gradus.cli.bench;

import static java.util.stream.Collectors.joining;

import gradus.cli.terminal.ExitStatus;
import gradus.cli.terminal.Subcommand;
import gradus.cli.terminal.Terminal;
import gradus.platform.AtomicFile;
import gradus.report.Report;
import gradus.report.ResultFiles;
import gradus.report.chart.RunComparison.Difference;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Collections;
import java.util.List;
import java.util.stream.Stream;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(name = "report", description = "Draw stored results as one HTML page, and compare several runs.")
public final class ReportCommand extends Subcommand {
    @Parameters(
            arity = "1..*",
            paramLabel = "RESULTS",
            description = "A results.json, or the folder that holds it. Later ones are compared with the first.")
    List<Path> inputs = List.of();

    @Option(names = "--out", required = true, paramLabel = "DIR", description = "Write report.html there.")
    Path out = Path.of("");

    private record Answer(String report, List<Difference> differences) {}

    @Override
    protected int run() {
        List<Path> stored = inputs.stream()
                .map(input -> Files.isDirectory(input) ? input.resolve(ResultFiles.JSON) : input)
                .toList();
        Report report = Report.of(stored);
        ResultFiles files = ResultFiles.pageIn(out);
        AtomicFile.requireNotAnInput(files.page(), stored);
        files.write(report);
        if (inputs.size() > 1) {
            terminal.line(summary(report.differences()));
        }
        printPlace(files, terminal);
        terminal.result(new Answer(files.page().toString(), report.differences()));
        return ExitStatus.DONE;
    }

    static void printPlace(ResultFiles files, Terminal terminal) {
        files.setAside().ifPresent(aside -> terminal.line("The files of an earlier Gradus were moved to " + aside));
        terminal.line("Report: " + files.page());
    }

    private static String summary(List<Difference> differences) {
        if (differences.isEmpty()) {
            return "No variant has the same size and options in two of these files.";
        }
        List<String> verdicts = differences.stream().map(Difference::verdict).toList();
        return Stream.of("faster", "slower", "within noise")
                .map(verdict -> Collections.frequency(verdicts, verdict) + " " + verdict)
                .collect(joining(", ", "Against the earlier file: ", "."));
    }
}
