package gradus.report;

import java.util.List;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * One heading of the page, with the panels of every run.
 *
 * @param reading how to read it
 * @param command what would measure it, which is shown if there are no panels
 */
record Figure(String id, String title, String reading, String command, List<Panel> panels) {

    /**
     * A plot or a table. Panels with the same {@code choice} are shown side by side, and the reader picks among the
     * choices.
     *
     * @param run its label; empty if there is only one, or the panel is of several
     */
    record Panel(
            String run,
            String hardware,
            String choice,
            String title,
            @Nullable Plot plot,
            @Nullable DataTable table,
            List<String> notes) {

        static Panel of(Run run, String choice, String title, Plot plot, List<String> notes) {
            return new Panel(run.label(), run.hardware(), choice, title, plot, null, notes);
        }

        static Panel of(Run run, String choice, DataTable table) {
            return new Panel(run.label(), run.hardware(), choice, "", null, table, table.notes());
        }
    }

    static List<Panel> panels(List<Run> runs, Function<Run, Stream<Panel>> ofRun) {
        return runs.stream().flatMap(ofRun).toList();
    }
}
