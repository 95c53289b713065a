package gradus.report.chart;

import gradus.harness.results.Estimate;
import gradus.harness.results.Result;
import gradus.report.chart.Figure.Panel;
import gradus.report.chart.Plot.Axis;
import gradus.report.chart.Plot.Bar;
import gradus.report.chart.Plot.Bars;
import gradus.report.chart.Plot.Rule;
import gradus.report.chart.Plot.Scale;
import gradus.report.data.Run;
import gradus.report.data.Summary;
import gradus.report.text.Figures;
import gradus.report.text.Footnotes;
import gradus.report.text.Table;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/** Speed over the yardstick across many sizes, where a single best case would mislead. */
public final class SummaryCharts {

    private SummaryCharts() {}

    /** With the {@code options} that make {@code bench} measure several sizes. */
    public static Chart of(String workload, String options) {
        return new Chart(
                workload + "-summary",
                "Against the yardstick, size by size",
                "Each bar is the fastest rung at its size, over the yardstick on the same hardware. The geometric mean"
                        + " weighs every size alike, so one large gain cannot hide many losses.",
                "gradus bench " + workload + " " + options,
                run -> panels(run, workload));
    }

    private static Stream<Panel> panels(Run run, String workload) {
        Stream<List<Result>> bests =
                Summary.comparable(run, workload).map(Summary::best).filter(best -> best.size() > 1);
        Stream<Panel> tables = Run.groups(Summary.of(run, workload), Summary::options)
                .map(same -> Panel.of(run, same.getFirst().options(), table(same)));
        return Stream.concat(bests.map(best -> bars(run, best)), tables);
    }

    /** One for each set of options that has a summary. */
    static Stream<Table> tables(String workload, Run run) {
        return Run.groups(Summary.of(run, workload), Summary::options).map(SummaryCharts::table);
    }

    private static Panel bars(Run run, List<Result> best) {
        List<Bar> bars = new ArrayList<>();
        for (Result row : best) {
            double ratio = Summary.ratio(row);
            boolean extrapolated = run.isExtrapolated(row, ratio);
            String figure = (extrapolated ? "~" : "") + Figures.factor(ratio);
            Estimate value = row.speed().times(ratio / row.speed().median());
            bars.add(new Bar(
                    row.problem().sizes(),
                    row.variant(),
                    row.variant(),
                    value,
                    extrapolated,
                    List.of(figure),
                    Plot.tip(row, figure + " of " + row.ratios().vendor())));
        }
        Result any = best.getFirst();
        String vendor = String.valueOf(any.ratios().vendor());
        Bars plot = new Bars(new Axis("speed over " + vendor, Scale.LOG2), List.of("ratio"), bars, new Rule(1, vendor));
        return Panel.of(
                run,
                any.problem().options(),
                any.workers().isEmpty() ? "One GPU" : "On " + any.workers(),
                plot,
                Footnotes.caveats(best));
    }

    private static Table table(List<Summary> summaries) {
        var table = new Table.Builder();
        Footnotes notes = new Footnotes();
        for (Summary own : summaries) {
            String mark = own.extrapolated() ? "~" : "";
            table.row("variant", own.variant())
                    .cell("workers", own.workers())
                    .cell("over", own.vendor())
                    .cell("sizes", "" + own.sizes())
                    .cell("geometric mean", mark + Figures.plain(own.geometricMean()))
                    .cell("worst", mark + Figures.plain(own.worst()))
                    .cell("worst size", own.worstSize());
            notes.add(own.extrapolated() ? "~ rests on extrapolated times. A larger --budget avoids them." : null);
        }
        Summary any = summaries.getFirst();
        String title = any.workload() + " over the yardstick" + (any.options().isEmpty() ? "" : "; " + any.options());
        return table.titled(title, notes.lines());
    }
}
