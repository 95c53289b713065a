package gradus.report.chart;

import gradus.harness.results.Estimate;
import gradus.harness.results.Measurement;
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

    /** Adds a row's status, and then a median and its interval in milliseconds. */
    static void addTimes(Table.Builder table, Result row, Estimate seconds) {
        table.cell("status", status(row))
                .cell("median (ms)", row.marked(Figures.milliseconds(seconds.median())))
                .cell("low (ms)", row.marked(Figures.milliseconds(seconds.low())))
                .cell("high (ms)", row.marked(Figures.milliseconds(seconds.high())));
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
        var table = new Table.Builder();
        for (Result row : rows) {
            table.row("size", row.problem().sizes())
                    .cell("options", mixed ? row.problem().options() : "")
                    .cell("variant", row.variant())
                    .cell("workers", row.ok() ? row.workers() : "")
                    .cell("status", status(row));
            if (row.ok()) {
                view.addFigures(row, new RowFigures(table, run, row, true));
            }
        }
        String title = view.workload + " on " + run.hardware() + (run.stored().complete() ? "" : " (interrupted)");
        return table.titled(title, notes(rows).lines());
    }

    /** Of the rows of one problem. */
    static Table brief(WorkloadView view, Run run, List<Result> rows) {
        var table = new Table.Builder();
        Footnotes notes = notes(rows);
        for (Result row : rows) {
            table.row("variant", row.variant()).cell("thr", row.ok() || row.ranks() != null ? briefWorkers(row) : "");
            if (row.ok()) {
                view.addFigures(row, new RowFigures(table, run, row, false));
                view.addNotes(row, notes);
            } else {
                table.cell("status", status(row));
            }
        }
        return table.titled(view.workload + " " + rows.getFirst().problem().sizes(), notes.lines());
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
