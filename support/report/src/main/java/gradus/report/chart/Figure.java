package gradus.report.chart;

import gradus.harness.results.Result;
import gradus.report.data.Run;
import gradus.report.text.Footnotes;
import gradus.report.text.Table;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * One heading of the page, with the panels of every run.
 *
 * @param reading how to read it
 * @param command what would measure it, which is shown if there are no panels
 */
public record Figure(String id, String title, String reading, String command, List<Panel> panels) {

    /**
     * A plot or a table. Panels with the same {@code choice} are shown side by side, and the reader picks among the
     * choices.
     *
     * @param run its label; empty if there is only one, or the panel is of several
     */
    public record Panel(
            String run,
            String hardware,
            String choice,
            String title,
            @Nullable Plot plot,
            @Nullable Table table,
            List<String> notes) {

        public static Panel of(Run run, String choice, String title, Plot plot, Footnotes notes) {
            return new Panel(run.label(), run.hardware(), choice, title, plot, null, notes.lines());
        }

        /** A plot of the rows of one problem. */
        public static Panel of(Run run, List<Result> rows, String title, Plot plot, Footnotes notes) {
            return of(run, rows.getFirst().problem().title(), title, plot, notes);
        }

        static Panel of(Run run, String choice, Table table) {
            String title = run.label().isEmpty() ? table.title() : run.label() + ": " + table.title();
            Table named = new Table(title, table.headings(), table.rows(), table.notes());
            return new Panel(run.label(), run.hardware(), choice, "", null, named, table.notes());
        }
    }
}
