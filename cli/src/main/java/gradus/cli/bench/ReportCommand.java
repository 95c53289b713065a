package gradus.cli.bench;

import gradus.cli.terminal.ExitStatus;
import gradus.cli.terminal.Subcommand;
import gradus.cli.terminal.Terminal;
import gradus.report.Report;
import gradus.report.ResultFiles;
import gradus.report.chart.RunComparison.Difference;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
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
    protected int run(Terminal terminal) {
        Report report = Report.of(inputs.stream()
                .map(input -> Files.isDirectory(input) ? ResultFiles.json(input) : input)
                .toList());
        ResultFiles.makeFolder(out);
        report.write(ResultFiles.page(out));
        if (inputs.size() > 1) {
            terminal.line(summary(report.differences()));
        }
        terminal.line("Report: " + ResultFiles.page(out));
        terminal.result(new Answer(ResultFiles.page(out).toString(), report.differences()));
        return ExitStatus.DONE;
    }

    private static String summary(List<Difference> differences) {
        if (differences.isEmpty()) {
            return "No variant has the same size and options in two of these files.";
        }
        return "Against the earlier file: "
                + String.join(
                        ", ",
                        List.of("faster", "slower", "within noise").stream()
                                .map(verdict -> differences.stream()
                                                .filter(one -> one.verdict().equals(verdict))
                                                .count()
                                        + " " + verdict)
                                .toList())
                + ".";
    }
}
