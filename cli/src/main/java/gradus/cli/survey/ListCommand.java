package gradus.cli.survey;

import com.fasterxml.jackson.databind.node.ObjectNode;
import gradus.cli.terminal.ExitStatus;
import gradus.cli.terminal.Subcommand;
import gradus.cli.terminal.Terminal.Style;
import gradus.core.Settings;
import gradus.core.Variant;
import gradus.core.Words;
import gradus.harness.bench.Workload;
import gradus.harness.results.Result;
import gradus.report.text.Footnotes;
import gradus.report.text.Json;
import picocli.CommandLine.Command;

@Command(name = "list", description = "Show the variants, and whether each runs here.")
public final class ListCommand extends Subcommand {

    @Override
    protected int run() {
        ObjectNode json = Json.object();
        Footnotes notes = new Footnotes();
        for (Workload workload : Workload.ALL) {
            terminal.line((json.isEmpty() ? "" : "\n") + terminal.styled(Style.BOLD, workload.id()));
            for (Variant variant : workload.variants()) {
                String name = variant.name(), idea = variant.rung().idea(), accuracy = workload.accuracy(variant);
                String obstacle = variant.obstacle(Settings.defaults()).orElse(null);
                String warning = obstacle == null ? variant.warning().orElse(null) : null;
                terminal.line(String.format("  %-16s %s  %s", name, terminal.readiness(obstacle == null), idea));
                notes.add(name, obstacle).add(name, warning);
                notes.add(name, "norm-wise".equals(accuracy) ? Result.NORM_WISE : null);
                json.withArray("variants")
                        .addObject()
                        .put("workload", workload.id())
                        .put("name", name)
                        .put("available", obstacle == null)
                        .put("reason", obstacle)
                        .put("idea", idea)
                        .put("role", Words.of(variant.role()))
                        .put("accuracy", accuracy)
                        .put("warning", warning);
            }
        }
        terminal.print(notes);
        terminal.result(json);
        return ExitStatus.DONE;
    }
}
