package gradus.cli.survey;

import gradus.cli.terminal.ExitStatus;
import gradus.cli.terminal.Subcommand;
import gradus.cli.terminal.Terminal;
import gradus.cli.terminal.Terminal.Style;
import gradus.core.Settings;
import gradus.core.Variant;
import gradus.core.Words;
import gradus.harness.bench.Workload;
import gradus.harness.results.Result;
import gradus.report.text.Footnotes;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;

@Command(name = "list", description = "Show the variants, and whether each runs here.")
public final class ListCommand extends Subcommand {

    private record Entry(
            String workload,
            String name,
            boolean available,
            @Nullable String reason,
            String idea,
            String role,
            @Nullable String accuracy,
            @Nullable String warning) {}

    @Override
    protected int run(Terminal terminal) {
        List<Entry> entries = Workload.ALL.stream()
                .flatMap(own -> own.variants().stream())
                .map(ListCommand::entry)
                .toList();
        Footnotes notes = new Footnotes();
        String workload = "";
        for (Entry entry : entries) {
            if (!entry.workload.equals(workload)) {
                terminal.line((workload.isEmpty() ? "" : "\n") + terminal.styled(Style.BOLD, entry.workload));
                workload = entry.workload;
            }
            String state =
                    entry.available ? terminal.styled(Style.GOOD, "ready  ") : terminal.styled(Style.FAINT, "skipped");
            terminal.line(String.format("  %-16s %s  %s", entry.name, state, entry.idea));
            notes.add(entry.name, entry.reason);
            notes.add(entry.name, entry.warning);
            notes.add(entry.name, "norm-wise".equals(entry.accuracy) ? Result.NORM_WISE : null);
        }
        terminal.print(notes);
        terminal.result(Map.of("variants", entries));
        return ExitStatus.DONE;
    }

    private static Entry entry(Variant variant) {
        String obstacle = variant.obstacle(Settings.defaults()).orElse(null);
        return new Entry(
                variant.workload(),
                variant.name(),
                obstacle == null,
                obstacle,
                variant.rung().idea(),
                Words.of(variant.role()),
                Workload.named(variant.workload()).accuracy(variant),
                obstacle == null ? variant.warning().orElse(null) : null);
    }
}
