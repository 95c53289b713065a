package gradus.cli.bench;

import gradus.cli.survey.Hardware;
import gradus.cli.terminal.ExitStatus;
import gradus.cli.terminal.Release;
import gradus.cli.terminal.Terminal;
import gradus.cli.terminal.Terminal.Style;
import gradus.harness.bench.Bench;
import gradus.harness.bench.Point;
import gradus.harness.bench.Workload;
import gradus.harness.ep.bench.EpInput;
import gradus.harness.ep.bench.EpLoad;
import gradus.harness.matmul.bench.ScalingModel;
import gradus.harness.results.Machine;
import gradus.harness.results.Result;
import gradus.harness.results.VariantFacts;
import gradus.platform.Cleanup;
import gradus.report.ResultFiles;
import gradus.report.chart.WorkloadView;
import gradus.report.data.Results;
import gradus.report.data.Run;
import gradus.report.text.Figures;
import gradus.report.text.Footnotes;
import java.nio.file.Path;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A benchmark under way. Its files are rewritten after every point, so even {@code kill -9} loses only the current
 * measurement. Ctrl-C also prints the results so far.
 */
final class BenchRun implements AutoCloseable {
    private final String date = Instant.now().truncatedTo(ChronoUnit.SECONDS).toString();
    private final Machine machine = Hardware.machine();
    private final String command;
    private final long seed;
    private final List<EpLoad> loads;
    private final @Nullable ResultFiles files;
    private final boolean printsTables;
    private final Terminal terminal;
    private final Cleanup onInterrupt;
    private @Nullable Results unshown;

    BenchRun(
            String command,
            long seed,
            List<Point> points,
            @Nullable Path folder,
            boolean printsTables,
            Terminal terminal) {
        files = folder == null ? null : ResultFiles.in(folder);
        this.command = command;
        this.seed = seed;
        this.printsTables = printsTables;
        this.terminal = terminal;
        loads = points.stream()
                .map(Point::input)
                .distinct()
                .flatMap(input -> input instanceof EpInput batch
                        ? Stream.of(EpLoad.of(batch.source(), batch.options()))
                        : Stream.empty())
                .toList();
        onInterrupt = new Cleanup(this::interrupt);
    }

    /** Stores what has been measured so far, marked as incomplete. */
    synchronized void keep(Bench bench) {
        store(bench, List.of(), false);
    }

    /** Stores and shows the results, and returns the exit status. */
    synchronized int finish(Bench bench, List<ScalingModel> models) {
        show(store(bench, models, true));
        return ExitStatus.of(bench.results().stream().map(Result::status).toList());
    }

    @Override
    public void close() {
        synchronized (this) {
            unshown = null; // After an error, only the error is printed. The files stay.
        }
        onInterrupt.close();
    }

    private Results store(Bench bench, List<ScalingModel> models, boolean complete) {
        awaitHaltIfInterrupted();
        List<Result> results = bench.results(), baselines = bench.baselines();
        List<VariantFacts> ladder = Workload.ALL.stream()
                .flatMap(workload -> workload.variants().stream().map(VariantFacts::of))
                .filter(facts -> Stream.concat(results.stream(), baselines.stream())
                        .anyMatch(row -> row.facts().equals(facts)))
                .toList();
        unshown = new Results(
                Results.SCHEMA,
                Release.version(),
                date,
                command,
                complete,
                machine,
                seed,
                ladder,
                bench.peaks().stream().filter(peak -> peak.threads() != null).toList(),
                bench.peaks().stream()
                        .filter(peak -> peak.threads() == null)
                        .findFirst()
                        .orElse(null),
                results,
                baselines,
                models,
                loads);
        if (files != null) {
            files.write(unshown);
        }
        return unshown;
    }

    /** Ctrl-C also ends the current measurement, which must not be stored as that variant's failure. */
    private void awaitHaltIfInterrupted() {
        try {
            while (Cleanup.isShuttingDown()) {
                wait();
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }

    private synchronized void interrupt() {
        if (unshown != null) {
            show(unshown);
        }
    }

    private void show(Results results) {
        unshown = null;
        terminal.close();
        if (printsTables) {
            terminal.labelled("Machine:", 9, Figures.machine(machine));
            terminal.labelled("Peak:", 9, Figures.peaks(results.allPeaks()));
            Run run = Run.of("", results);
            Workload.ids().forEach(id -> WorkloadView.of(id).tables(run).forEach(terminal::print));
            terminal.line("");
            Footnotes.busy(run.rows()).ifPresent(terminal::busy);
        }
        if (!results.complete()) {
            terminal.line(terminal.styled(Style.WARNING, "Interrupted: these results are incomplete."));
        }
        if (files != null) {
            ReportCommand.printPlace(results, files, terminal);
        }
        terminal.result(results);
    }
}
