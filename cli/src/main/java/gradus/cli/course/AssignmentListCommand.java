package gradus.cli.course;

import com.fasterxml.jackson.databind.node.ObjectNode;
import gradus.cli.terminal.ExitStatus;
import gradus.cli.terminal.Subcommand;
import gradus.cli.terminal.Terminal.Style;
import gradus.grading.course.ShippedAssignment;
import gradus.report.text.Footnotes;
import gradus.report.text.Json;
import picocli.CommandLine.Command;

@Command(name = "list", description = "Show the assignments that Gradus ships, in teaching order.")
final class AssignmentListCommand extends Subcommand {

    @Override
    protected int run() {
        ObjectNode json = Json.object();
        Footnotes notes = new Footnotes();
        for (ShippedAssignment shipped : ShippedAssignment.all()) {
            ShippedAssignment.Outline outline = shipped.outline();
            String obstacle = outline.obstacle().orElse(null);
            terminal.labelled(terminal.styled(Style.BOLD, shipped.id()), 18, shipped.teaches());
            notes.add(shipped.id(), obstacle == null ? null : "cannot be graded here: " + obstacle);
            json.withArray("assignments")
                    .addObject()
                    .put("name", shipped.id())
                    .put("title", outline.title())
                    .put("teaches", shipped.teaches())
                    .put("workload", outline.workload())
                    .put("available", obstacle == null)
                    .put("reason", obstacle);
        }
        terminal.print(notes);
        terminal.line("\nTo start from one: gradus assignment new NAME DIR");
        terminal.result(json);
        return ExitStatus.DONE;
    }
}
