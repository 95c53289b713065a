package gradus.cli.course;

import gradus.cli.bench.ReportCommand;
import gradus.cli.survey.Hardware;
import gradus.cli.terminal.Release;
import gradus.cli.terminal.Terminal;
import gradus.grading.engine.SpeedupSurvey;
import gradus.harness.results.Coursework;
import gradus.harness.results.Result;
import gradus.report.ResultFiles;
import gradus.report.chart.WorkloadView;
import gradus.report.data.Results;
import gradus.report.data.Run;
import gradus.report.text.Footnotes;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.List;

/** Writes and prints what {@code check --report} measured. */
final class SpeedupReport {
    private SpeedupReport() {}

    static void write(String command, List<Result> rows, ResultFiles files, Terminal terminal) {
        Results results = new Results(
                Results.SCHEMA,
                Release.version(),
                Instant.now().truncatedTo(ChronoUnit.SECONDS).toString(),
                command,
                true,
                Hardware.machine(),
                SpeedupSurvey.SEED,
                rows.stream().map(Result::facts).distinct().toList(),
                List.of(),
                null,
                rows,
                List.of(),
                List.of(),
                List.of());
        Run run = Run.of("", results);
        WorkloadView.of(Coursework.WORKLOAD).tables(run).forEach(terminal::print);
        terminal.line("");
        Footnotes.busy(rows).ifPresent(terminal::busy);
        files.write(results);
        ReportCommand.printPlace(results, files, terminal);
    }
}
