package gradus.report.chart;

import gradus.harness.results.Result;
import gradus.report.data.Run;
import gradus.report.text.Footnotes;
import gradus.report.text.Table;
import java.util.List;
import java.util.ServiceLoader;
import java.util.stream.Stream;

/**
 * How one workload's results are shown. Every workload gets what is here. One that has more to show extends this class,
 * and names it in {@code META-INF/services/gradus.report.chart.WorkloadView}.
 */
public class WorkloadView {
    protected final String workload;

    protected WorkloadView(String workload) {
        this.workload = workload;
    }

    public static WorkloadView of(String workload) {
        return ServiceLoader.load(WorkloadView.class, WorkloadView.class.getClassLoader()).stream()
                .map(ServiceLoader.Provider::get)
                .filter(view -> view.workload.equals(workload))
                .findFirst()
                .orElseGet(() -> new WorkloadView(workload));
    }

    /** Its part of the page. */
    public List<Chart> charts() {
        return List.of(
                Ladder.of(workload),
                SizeCharts.of(workload, "size", "--sizes 100,1000,10000"),
                SummaryCharts.of(workload, "--sizes 100,1000,10000"),
                ScalingCharts.strong(workload, "--threads 1,2,4"),
                ResultTables.chart(this));
    }

    /** What the terminal shows: some tables for each problem, and then their summary. */
    public List<Table> tables(Run run) {
        Stream<Table> byProblem = Run.groups(run.rows(workload), Result::problem)
                .flatMap(rows -> Stream.concat(Stream.of(ResultTables.brief(this, run, rows)), moreTables(rows)));
        return Stream.concat(byProblem, SummaryCharts.tables(workload, run))
                .filter(table -> !table.rows().isEmpty())
                .toList();
    }

    /** The terminal's further tables for the rows of one problem. Those without rows are left out. */
    protected Stream<Table> moreTables(List<Result> rows) {
        return Stream.empty();
    }

    /** The figures of a timed row in a table of results, on the page and in the terminal. */
    protected void addFigures(Result row, RowFigures figures) {
        String unit = row.problem().unit();
        figures.time("median", "median", row.seconds());
        figures.number(unit, unit, row.speed().median());
        figures.ratio("over naive", "/naive", row.ratios().speedupOverNaive());
        figures.ratio("over sequential", "/seq", row.ratios().speedupOverSequential());
        figures.ratio("over vendor", "/vendor", row.ratios().vendorRatio());
    }

    /** Adds what the terminal says of a timed row, where the page has a column. */
    protected void addNotes(Result row, Footnotes notes) {}
}
