package gradus.cli.bench;

import gradus.cli.survey.DoctorCommand;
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
import gradus.harness.results.Peak;
import gradus.harness.results.Result;
import gradus.harness.results.VariantFacts;
import gradus.platform.Cleanup;
import gradus.report.ResultFiles;
import gradus.report.chart.WorkloadView;
import gradus.report.data.Results;
import gradus.report.data.Run;
import gradus.report.text.Figures;
import gradus.report.text.Footnotes;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.Comparator;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A benchmark under way. Its files are rewritten after every point, so even {@code kill -9} loses only the current
 * measurement. Ctrl-C also prints the results so far.
 */
public final class BenchRun implements AutoCloseable {
    private final String date = Instant.now().truncatedTo(ChronoUnit.SECONDS).toString();
    private final Machine machine = DoctorCommand.machine();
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
            @Nullable ResultFiles files,
            boolean printsTables,
            Terminal terminal) {
        this.files = files;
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

    /** Stores and prints rows that were measured without a {@link Bench}. The caller has its own answer for --json. */
    public static void report(String command, long seed, List<Result> rows, ResultFiles files, Terminal terminal) {
        try (var run = new BenchRun(command, seed, List.of(), files, true, terminal)) {
            Results results = run.store(rows, List.of(), List.of(), List.of(), true);
            run.printTables(results);
            run.printPlace(results);
        }
    }

    /** Stores what has been measured so far, marked as incomplete. */
    synchronized void keep(Bench bench) {
        store(bench.results(), bench.baselines(), bench.peaks(), List.of(), false);
    }

    /** Stores and shows the results, and returns the exit status. */
    synchronized int finish(Bench bench, List<ScalingModel> models) {
        show(store(bench.results(), bench.baselines(), bench.peaks(), models, true));
        return ExitStatus.of(bench.results().stream().map(Result::status).toList());
    }

    @Override
    public void close() {
        synchronized (this) {
            unshown = null; // After an error, only the error is printed. The files stay.
        }
        onInterrupt.close();
    }

    private Results store(
            List<Result> results,
            List<Result> baselines,
            List<Peak> peaks,
            List<ScalingModel> models,
            boolean complete) {
        awaitHaltIfInterrupted();
        List<VariantFacts> installed = Workload.ALL.stream()
                .flatMap(workload -> workload.variants().stream().map(VariantFacts::of))
                .toList();
        List<VariantFacts> ladder = Stream.concat(results.stream(), baselines.stream())
                .map(Result::facts)
                .distinct()
                .sorted(Comparator.comparingInt(installed::indexOf))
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
                peaks.stream().filter(peak -> peak.threads() != null).toList(),
                peaks.stream()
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
            printTables(results);
        }
        if (!results.complete()) {
            terminal.line(terminal.styled(Style.WARNING, "Interrupted: these results are incomplete."));
        }
        printPlace(results);
        terminal.result(results);
    }

    private void printTables(Results results) {
        Run run = Run.of("", results);
        Results.workloads().forEach(id -> WorkloadView.of(id).tables(run).forEach(terminal::print));
        terminal.line("");
        Footnotes.busy(run.rows()).ifPresent(terminal::busy);
    }

    private void printPlace(Results results) {
        if (files != null && files.takes(results)) {
            ReportCommand.printPlace(files, terminal);
        } else if (files != null) {
            terminal.error("Nothing was timed, so the earlier results in "
                    + files.page().getParent() + " are kept.");
        }
    }
}
