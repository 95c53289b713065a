package gradus.cli.course;

import gradus.cli.terminal.ExitStatus;
import gradus.cli.terminal.Subcommand;
import gradus.cli.terminal.Terminal;
import gradus.cli.terminal.Terminal.Style;
import gradus.grading.course.ShippedAssignment;
import gradus.report.text.Footnotes;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;

@Command(name = "list", description = "Show the assignments that Gradus ships, in teaching order.")
final class AssignmentListCommand extends Subcommand {

    private record Entry(
            String name,
            String title,
            String teaches,
            String workload,
            boolean available,
            @Nullable String reason) {}

    @Override
    protected int run(Terminal terminal) {
        List<Entry> entries = ShippedAssignment.all().stream()
                .map(AssignmentListCommand::entry)
                .toList();
        Footnotes notes = new Footnotes();
        for (Entry entry : entries) {
            terminal.labelled(terminal.styled(Style.BOLD, entry.name), 18, entry.teaches);
            notes.add(entry.name, entry.available ? null : "cannot be graded here: " + entry.reason);
        }
        terminal.print(notes);
        terminal.line("\nTo start from one: gradus assignment new NAME DIR");
        terminal.result(Map.of("assignments", entries));
        return ExitStatus.DONE;
    }

    private static Entry entry(ShippedAssignment shipped) {
        ShippedAssignment.Outline outline = shipped.outline();
        String obstacle = outline.obstacle().orElse(null);
        return new Entry(
                shipped.id(), outline.title(), shipped.teaches(), outline.workload(), obstacle == null, obstacle);
    }
}
