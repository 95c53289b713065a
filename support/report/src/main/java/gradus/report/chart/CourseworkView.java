package gradus.report.chart;

import gradus.core.Variant.Role;
import gradus.harness.results.Coursework;
import gradus.harness.results.Result;
import gradus.report.chart.Figure.Panel;
import gradus.report.chart.Plot.Axis;
import gradus.report.chart.Plot.Bar;
import gradus.report.chart.Plot.Bars;
import gradus.report.chart.Plot.Scale;
import gradus.report.data.Run;
import gradus.report.text.Figures;
import gradus.report.text.Footnotes;
import gradus.report.text.Table;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;

/** A student's own programs, which are the rungs here, beside the programs that they are graded against. */
public final class CourseworkView extends WorkloadView {
    public static final String TITLE = "Your speedups";

    public CourseworkView() {
        super(Coursework.WORKLOAD);
    }

    @Override
    public List<Chart> charts() {
        return List.of(
                ladder(),
                ScalingCharts.strong(workload, ""),
                SizeCharts.of(workload, "work in a call", ""),
                ResultTables.chart(this));
    }

    @Override
    public List<Table> tables(Run run) {
        Stream<Table> sweeps = ScalingSeries.of(workload, run, false).stream()
                .filter(series -> series.first().is(Role.RUNG))
                .map(CourseworkView::sweep);
        return Stream.concat(super.tables(run).stream(), sweeps).toList();
    }

    @Override
    protected void addFigures(Result row, RowFigures figures) {
        String unit = row.problem().unit();
        figures.time("median", "median", row.seconds());
        figures.number(unit, unit, row.speed().median());
        figures.ratio("over your sequential", "speedup", row.ratios().speedupOverSequential());
    }

    private Chart ladder() {
        return new Chart(
                workload + "-ladder",
                "Your ladder",
                "A speedup is over your own sequential version. The grey bars are not yours, and were timed in the same"
                        + " way. Whiskers are 95% intervals. A program that gave a wrong answer has no bar.",
                "",
                run -> Run.groups(run.rows(workload), Result::problem)
                        .filter(rows -> rows.stream().anyMatch(Result::ok))
                        .map(rows -> ladder(run, rows)));
    }

    private static Panel ladder(Run run, List<Result> rows) {
        List<Result> widest = Run.widest(rows);
        List<Result> sequential = rows.stream()
                .filter(row -> row.is(Role.RUNG) && Objects.equals(row.ratios().speedupOverSequential(), 1.0))
                .toList();
        List<Result> shown = rows.stream()
                .filter(row -> widest.contains(row) || sequential.contains(row))
                .toList();
        Footnotes notes = Footnotes.caveats(shown);
        sequential.forEach(row -> notes.add("Speedups are over " + row.label() + "."));
        String unit = rows.getFirst().problem().unit();
        List<String> headings = List.of(unit, sequential.isEmpty() ? "" : "speedup");
        List<Bar> bars =
                shown.stream().filter(Result::ok).map(CourseworkView::bar).toList();
        return Panel.of(run, rows, "", new Bars(new Axis(unit, Scale.LOG10), headings, bars, null), notes);
    }

    private static Bar bar(Result row) {
        Double speedup = row.ratios().speedupOverSequential();
        return Bar.speed(
                row, row.label(), row.idea(), Ladder.group(row), speedup == null ? "" : Figures.factor(speedup));
    }

    private static Table sweep(ScalingSeries series) {
        var table = new Table.Builder();
        for (Result row : series.rows()) {
            table.row(series.kind(), "" + ScalingSeries.workers(row));
            table.cell("speedup", Figures.number(series.speedup(row).median()));
            table.cell("efficiency", Figures.percent(series.efficiency(row).median()));
            table.cell(
                    "serial fraction",
                    Figures.percent(series.serialFraction(row).orElse(null)));
        }
        return table.titled(
                series.name() + ": " + series.title(),
                ScalingCharts.notes(List.of(series)).lines());
    }
}
