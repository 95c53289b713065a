package gradus.report.chart;

import gradus.harness.results.Result;
import gradus.report.chart.Figure.Panel;
import gradus.report.chart.Plot.Axis;
import gradus.report.chart.Plot.Dot;
import gradus.report.chart.Plot.LineStyle;
import gradus.report.chart.Plot.Lines;
import gradus.report.chart.Plot.Scale;
import gradus.report.chart.Plot.Series;
import gradus.report.data.Run;
import gradus.report.text.Footnotes;
import java.util.List;
import java.util.function.Function;
import java.util.stream.Stream;

/** Speed along the size of the problem. */
public final class SizeCharts {
    private SizeCharts() {}

    /** With the {@code options} that make {@code bench} measure several sizes. */
    public static Chart of(String workload, String axis, String options) {
        return new Chart(
                workload + "-sizes",
                "Speed against size",
                "Higher is faster, and the grey dashed line is the yardstick. A line that climbs is still paying off fixed"
                        + " costs; one that falls has outgrown a cache.",
                "gradus bench " + workload + " " + options,
                run -> Run.groups(
                                Run.widest(run.timed(workload)),
                                row -> List.of(row.onGpu(), row.problem().options()))
                        .flatMap(rows -> panel(run, rows, axis)));
    }

    private static Stream<Panel> panel(Run run, List<Result> rows, String axis) {
        List<Result> joined = Run.groups(rows, Result::label)
                .filter(own -> own.size() > 1)
                .flatMap(List::stream)
                .toList();
        Function<Result, Dot> dot = row -> Dot.speed(row.problem().size(), row);
        List<Series> series = Series.of(joined, Result::label, LineStyle.MEASURED, dot);
        Result first = rows.getFirst();
        Lines plot =
                new Lines(new Axis(axis, Scale.LOG2), new Axis(first.problem().unit(), Scale.LOG10), series, null);
        String title = first.onGpu() ? "GPU, resident data" : "CPU";
        return joined.isEmpty()
                ? Stream.empty()
                : Stream.of(Panel.of(run, first.problem().options(), title, plot, Footnotes.caveats(joined)));
    }
}
