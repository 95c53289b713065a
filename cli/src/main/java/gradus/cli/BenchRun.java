package gradus.cli;

import gradus.cli.terminal.ExitStatus;
import gradus.cli.terminal.Terminal;
import gradus.cli.terminal.Terminal.Style;
import gradus.harness.bench.Machine;
import gradus.harness.bench.Result;
import gradus.platform.Cleanup;
import gradus.report.ResultsReader;
import gradus.report.text.Machines;
import java.nio.file.Path;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import org.jspecify.annotations.Nullable;

/**
 * A benchmark under way. Its files are rewritten after every point, so even {@code kill -9} loses only the point in
 * hand. Ctrl-C also prints what there is.
 */
final class BenchRun implements AutoCloseable {
    private final String date = Instant.now().truncatedTo(ChronoUnit.SECONDS).toString();
    private final Machine machine = Hardware.machine();
    private final String command;
    private final long seed;
    private final @Nullable Path folder;
    private final Terminal terminal;
    private final Cleanup onInterrupt;

    private @Nullable BenchReport unshown;
    private boolean over;

    BenchRun(String command, long seed, @Nullable Path folder, Terminal terminal) {
        if (folder != null) {
            ResultFiles.prepare(folder);
        }
        this.command = command;
        this.seed = seed;
        this.folder = folder;
        this.terminal = terminal;
        onInterrupt = new Cleanup(this::interrupt);
    }

    /** Stores what has been measured so far, marked as incomplete. */
    synchronized void keep(Findings findings) {
        store(findings, false);
    }

    /** Stores and shows the results, and returns the exit status. */
    synchronized int finish(Findings findings) {
        show(store(findings, true));
        return ExitStatus.of(findings.results().stream().map(Result::status).toList());
    }

    @Override
    public void close() {
        synchronized (this) {
            unshown = null; // After an error, that is the answer. The files stay.
        }
        onInterrupt.close();
    }

    private BenchReport store(Findings findings, boolean complete) {
        awaitHaltIfInterrupted();
        BenchReport report = new BenchReport(
                ResultsReader.SCHEMA,
                Gradus.Version.number(),
                date,
                command,
                complete,
                machine,
                seed,
                findings.ladder(),
                findings);
        if (folder != null) {
            ResultFiles.write(report, folder);
        }
        unshown = report;
        return report;
    }

    /** Ctrl-C also ends the measurement in hand, which must not be stored as that variant's failure. */
    private void awaitHaltIfInterrupted() {
        try {
            while (over) {
                wait();
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }

    private synchronized void interrupt() {
        over = true;
        if (unshown != null) {
            show(unshown);
        }
    }

    private void show(BenchReport report) {
        unshown = null;
        terminal.close();
        Findings findings = report.findings();
        if (!findings.tables().isEmpty()) {
            terminal.labelled("Machine:", 9, Machines.summary(machine));
            terminal.labelled("Peak:", 9, findings.peakSummary());
        }
        findings.tables().forEach(table -> table.print(terminal));
        if (!report.complete()) {
            terminal.line("\n" + terminal.styled(Style.WARNING, "Interrupted: these results are incomplete."));
        }
        if (folder != null) {
            terminal.line("\nReport: " + ResultFiles.page(folder));
        }
        terminal.result(report);
    }
}
