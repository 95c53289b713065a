package gradus.report.chart;

import gradus.harness.results.Estimate;
import gradus.harness.results.Measurement;
import gradus.harness.results.Problem;
import gradus.harness.results.Result;
import gradus.report.chart.Figure.Panel;
import gradus.report.data.Run;
import gradus.report.text.Figures;
import gradus.report.text.Footnotes;
import gradus.report.text.Table;
import java.util.List;
import java.util.stream.Stream;

/** Every row of a run, whether it was timed, skipped or failed: in full on the page, and in brief in the terminal. */
public final class ResultTables {
    private ResultTables() {}

    public static Chart chart(WorkloadView view) {
        return new Chart(
                view.workload + "-results",
                "All results",
                "Every time is a median, and low and high are the ends of its 95% interval. A ratio is our speed over"
                        + " the other's in the same run, so above 1 is faster.",
                "gradus bench " + view.workload,
                run -> Stream.of(run.rows(view.workload))
                        .filter(rows -> !rows.isEmpty())
                        .map(rows -> Panel.of(run, "", full(view, run, rows))));
    }

    /** A row's status, and then a median and its interval in milliseconds. */
    static List<String> statusAndTimes(Result row, Estimate seconds) {
        Stream<String> times = Stream.of(seconds.median(), seconds.low(), seconds.high())
                .map(Figures::milliseconds)
                .map(row::marked);
        return Stream.concat(Stream.of(status(row)), times).toList();
    }

    private static String status(Result row) {
        return row.isExtrapolated() ? "extrapolated" : row.status().toString();
    }

    /** Threads, ranks times the threads of each as in "4x2", or multiprocessors. */
    public static String briefWorkers(Result row) {
        return row.multiprocessors() != null
                ? row.multiprocessors() + "sm"
                : (row.ranks() == null ? "" : row.ranks() + "x") + row.threads();
    }

    private static Table full(WorkloadView view, Run run, List<Result> rows) {
        boolean mixed = Run.groups(rows, row -> row.problem().options()).count() > 1;
        Table.Builder<Result> table = Table.of(rows)
                .column("size", row -> row.problem().sizes())
                .column("options", row -> mixed ? row.problem().options() : "")
                .column("variant", Result::variant)
                .column("workers", row -> row.ok() ? row.workers() : "")
                .column("status", ResultTables::status);
        for (Column column : view.columns(rows.getFirst().problem().unit())) {
            table.column(
                    column.heading(),
                    row -> row.ok() && !column.heading().isEmpty() ? column.text(run, row, true) : "");
        }
        String title = view.workload + " on " + run.hardware() + (run.stored().complete() ? "" : " (interrupted)");
        return table.titled(title, notes(rows).lines());
    }

    /** Of the rows of one problem. */
    static Table brief(WorkloadView view, Run run, List<Result> rows) {
        Problem problem = rows.getFirst().problem();
        List<Column> columns = view.columns(problem.unit());
        columns.removeIf(column -> column.brief().isEmpty());
        Table.Builder<Result> table = Table.of(rows)
                .column("variant", Result::variant)
                .column("thr", row -> row.ok() || row.ranks() != null ? briefWorkers(row) : "");
        for (Column column : columns) {
            // A row without figures has its status in place of the first.
            boolean first = column.equals(columns.getFirst());
            table.column(column.brief(), row -> row.ok() ? column.text(run, row, false) : first ? status(row) : "");
        }
        Footnotes notes = notes(rows);
        rows.stream().filter(Result::ok).forEach(row -> view.addNotes(row, notes));
        return table.titled(view.workload + " " + problem.sizes(), notes.lines());
    }

    private static Footnotes notes(List<Result> rows) {
        Footnotes notes = Footnotes.caveats(rows);
        List<String> options =
                rows.stream().map(row -> row.problem().options()).distinct().toList();
        notes.add(options.size() > 1 || options.getFirst().isEmpty() ? null : "With " + options.getFirst() + ".");
        for (Result row : rows) {
            if (row.ok()) {
                Measurement.Remarks remarks = row.measurement().remarks();
                notes.add(
                        row.variant(), remarks.chosen() == null ? remarks.detail() : "chose " + remarks.chosen() + ".");
            }
        }
        return notes;
    }
}
