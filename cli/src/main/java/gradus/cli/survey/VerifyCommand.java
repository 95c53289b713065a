package gradus.cli.survey;

import gradus.cli.options.GpuLimits;
import gradus.cli.options.RankOptions;
import gradus.cli.options.WorkerOptions;
import gradus.cli.simulate.SimulateOption;
import gradus.cli.terminal.ExitStatus;
import gradus.cli.terminal.Subcommand;
import gradus.cli.terminal.Terminal.Style;
import gradus.core.Settings;
import gradus.core.Variant;
import gradus.core.Variants;
import gradus.harness.ConformanceReport;
import gradus.harness.ConformanceReport.Failure;
import gradus.harness.bench.Workload;
import gradus.harness.results.Status;
import gradus.report.text.Footnotes;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(name = "verify", description = "Run the conformance suite on every variant that runs here.")
public final class VerifyCommand extends Subcommand {
    private static final int FAILURES_SHOWN = 5;

    @Parameters(
            arity = "0..1",
            paramLabel = "WORKLOAD",
            completionCandidates = Ids.class,
            description = "One of ${COMPLETION-CANDIDATES} (default: all).")
    @Nullable
    String workload;

    @Option(names = "--variants", split = ",", paramLabel = "V", description = "Only these variants.")
    List<String> names = List.of();

    @Mixin
    WorkerOptions workers = new WorkerOptions();

    @Mixin
    RankOptions placement = new RankOptions();

    @Mixin
    GpuLimits gpu = new GpuLimits();

    @Mixin
    SimulateOption simulate = new SimulateOption();

    static final class Ids implements Iterable<String> {
        @Override
        public Iterator<String> iterator() {
            return Workload.ids().iterator();
        }
    }

    private record Entry(
            String workload,
            String variant,
            Status status,
            @Nullable String reason,
            int cases,
            List<Failure> failures) {
        static Entry skipped(Variant variant, String reason) {
            return new Entry(variant.workload(), variant.name(), Status.SKIPPED, reason, 0, List.of());
        }
    }

    private record Report(boolean verified, List<Entry> results) {}

    @Override
    protected int run() {
        Settings settings = simulate.applyTo(gpu.applyTo(workers.applyTo(placement.settings())));
        List<Workload> workloads = workload == null ? Workload.ALL : List.of(Workload.named(workload));
        List<Variant> variants = Variants.select(
                workloads.stream().flatMap(own -> own.variants().stream()).toList(), names);
        if (simulate.isOn()) {
            variants = variants.stream()
                    .filter(variant -> !names.isEmpty() || variant.rung().tier().onGpu())
                    .toList();
            variants.forEach(SimulateOption::requireGpuRung);
            terminal.line("On the simulated GPU, with the cases that are small enough for it:");
        }
        List<Entry> entries = new ArrayList<>();
        Footnotes notes = new Footnotes();
        terminal.expect(variants.size());
        for (Variant variant : variants) {
            terminal.begin(variant.name());
            Entry entry = verify(variant, settings);
            print(entry);
            notes.add(entry.variant, entry.status == Status.SKIPPED ? entry.reason : null);
            entries.add(entry);
        }
        terminal.print(notes);
        int status = ExitStatus.of(entries.stream().map(Entry::status).toList());
        terminal.result(simulate.labelled(new Report(status == ExitStatus.DONE, entries)));
        return status;
    }

    private static Entry verify(Variant variant, Settings settings) {
        String workload = variant.workload();
        Optional<String> obstacle = variant.obstacle(settings);
        if (obstacle.isPresent()) {
            return Entry.skipped(variant, obstacle.get());
        }
        ConformanceReport report = Workload.named(workload).verify(variant, settings);
        if (report.cases() == 0) {
            return Entry.skipped(variant, "no case of the suite can run with these options.");
        }
        Status status = report.passed() ? Status.OK : Status.FAILED;
        String reason = report.passed() ? null : report.failures().size() + " of " + report.cases() + " cases failed";
        return new Entry(workload, variant.name(), status, reason, report.cases(), report.failures());
    }

    private void print(Entry entry) {
        String outcome = switch (entry.status) {
            case OK -> terminal.styled(Style.GOOD, "passed") + " all " + entry.cases + " cases";
            case SKIPPED -> terminal.styled(Style.FAINT, "skipped");
            case FAILED -> terminal.styled(Style.BAD, "FAILED") + ": " + entry.reason;
        };
        terminal.line(String.format("%-7s %-16s %s", entry.workload, entry.variant, outcome));
        entry.failures.stream()
                .limit(FAILURES_SHOWN)
                .forEach(failure -> terminal.labelled("  -", 4, failure.toString()));
        if (entry.failures.size() > FAILURES_SHOWN) {
            terminal.line("    --json lists them all.");
        }
    }
}
