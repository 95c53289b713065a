package gradus.report.ep;

import static gradus.core.ep.EpVariant.WORKLOAD;
import static java.util.Objects.requireNonNull;

import gradus.core.Variant.Role;
import gradus.harness.results.Estimate;
import gradus.harness.results.Result;
import gradus.harness.results.Statistics;
import gradus.report.chart.Chart;
import gradus.report.chart.Figure.Panel;
import gradus.report.chart.Plot.Axis;
import gradus.report.chart.Plot.Bar;
import gradus.report.chart.Plot.Bars;
import gradus.report.chart.Plot.Dot;
import gradus.report.chart.Plot.LineStyle;
import gradus.report.chart.Plot.Lines;
import gradus.report.chart.Plot.Rule;
import gradus.report.chart.Plot.Scale;
import gradus.report.chart.Plot.Series;
import gradus.report.chart.Plot.Unit;
import gradus.report.data.Run;
import gradus.report.text.Figures;
import gradus.report.text.Footnotes;
import java.util.ArrayList;
import java.util.Collections;
import java.util.IntSummaryStatistics;
import java.util.List;
import java.util.function.Function;
import java.util.function.ToIntFunction;
import java.util.stream.Stream;

/** Dispatch and combine, each by itself: its bandwidth, the tail of its latency, and its speed on a part of a GPU. */
final class EpStepCharts {
    private static final List<String> PERCENTILE_NAMES = List.of("median", "90th", "99th", "slowest");

    static final Chart BANDWIDTH = new Chart(
            "ep-bandwidth",
            "Bandwidth against the copy limit",
            "A plain copy of as many bytes, on the same hardware, is 100%. A step can pass it where the caches keep"
                    + " more of its rows, or where it mostly reads.",
            "gradus bench ep --hidden 7168",
            Chart.byProblem(WORKLOAD, EpStepCharts::isBesideACopy, EpStepCharts::bandwidth));

    static final Chart LATENCY = new Chart(
            "ep-latency",
            "Latency percentiles",
            "Lower is faster and flatter is steadier. Every rank waits for the slowest, so a model of many layers"
                    + " feels the right end of a line more than the left.",
            "gradus bench ep --mode low-latency --dtype fp8",
            Chart.byProblem(
                    WORKLOAD,
                    _ -> true,
                    (run, rows) -> Stream.of(EpStep.values()).map(step -> latency(run, rows, step))));

    static final Chart MULTIPROCESSORS = new Chart(
            "ep-multiprocessors",
            "Speed against the share of the GPU",
            "Multiprocessors that move rows are taken from the model's arithmetic. Where a line flattens, more of"
                    + " them buy nothing.",
            "gradus bench ep --variants cuda --sms 8,16,32,64",
            run -> Run.groups(run.timed(WORKLOAD), Result::problem)
                    .flatMap(rows -> Stream.of(EpStep.values()).flatMap(step -> multiprocessors(run, rows, step))));

    private EpStepCharts() {}

    /** A copy is its own yardstick, while MPI's all-to-all is a yardstick that has the copy for its own. */
    private static boolean isBesideACopy(Result row) {
        Double ratio = EpStep.DISPATCH.copyRatio(row);
        return ratio != null && EpStep.COMBINE.copyRatio(row) != null && !(row.is(Role.YARDSTICK) && ratio == 1);
    }

    private static Stream<Panel> bandwidth(Run run, List<Result> rows) {
        List<Bar> bars = new ArrayList<>();
        for (Result row : rows) {
            for (EpStep step : EpStep.values()) {
                double share = requireNonNull(step.copyRatio(row));
                bars.add(new Bar(
                        step == EpStep.DISPATCH ? row.label() : "",
                        step.toString(),
                        row.is(Role.YARDSTICK) ? "yardstick" : step.toString(),
                        step.seconds(row).rate(share * step.seconds(row).median()),
                        row.isExtrapolated(),
                        List.of(
                                row.marked(Figures.speed(step.speed(row).median())),
                                row.marked(Figures.percent(share))),
                        step.tip(row)));
            }
        }
        Axis axis = new Axis("speed over a plain copy", Scale.LINEAR, Unit.PERCENT);
        Bars plot = new Bars(axis, List.of("GB/s", "of the copy"), bars, new Rule(1, "copy"));
        return Stream.of(Panel.of(run, rows, "", plot, Footnotes.caveats(rows)));
    }

    private static Panel latency(Run run, List<Result> rows, EpStep step) {
        Footnotes notes = Footnotes.caveats(rows);
        List<Series> series = new ArrayList<>();
        for (Result row : rows) {
            List<Double> samples = step.timing(row).samples();
            List<Dot> dots = new ArrayList<>(List.of(percentile(row, 0, step.seconds(row))));
            if (samples.size() >= 10) {
                dots.add(percentile(row, 1, Estimate.exactly(Statistics.percentile(samples, 90))));
            }
            if (samples.size() >= EpView.ROUNDS_FOR_P99) {
                dots.add(percentile(row, 2, Estimate.exactly(Statistics.percentile(samples, 99))));
            } else {
                notes.add(row.variant(), "too few rounds for every percentile. A larger --budget gives more.");
            }
            dots.add(percentile(row, 3, Estimate.exactly(Collections.max(samples))));
            series.add(new Series(row.variant(), row.variant(), LineStyle.of(row), dots));
        }
        Axis x = new Axis("percentile", Scale.LINEAR, Unit.NUMBER, PERCENTILE_NAMES);
        Lines plot = new Lines(x, new Axis("time", Scale.LOG10, Unit.SECONDS), series, null);
        return Panel.of(run, rows, step.toString(), plot, notes);
    }

    private static Dot percentile(Result row, int index, Estimate seconds) {
        String figure = PERCENTILE_NAMES.get(index) + ": " + row.marked(Figures.time(seconds.median()));
        return new Dot(index, seconds, row.isExtrapolated(), List.of(row.label(), figure));
    }

    private static Stream<Panel> multiprocessors(Run run, List<Result> rows, EpStep step) {
        List<Result> limited =
                rows.stream().filter(row -> row.multiprocessors() != null).toList();
        ToIntFunction<Result> count = row -> requireNonNull(row.multiprocessors());
        IntSummaryStatistics counts = limited.stream().mapToInt(count).summaryStatistics();
        if (counts.getMax() <= counts.getMin()) {
            return Stream.empty();
        }
        Function<Result, Dot> dot =
                row -> new Dot(count.applyAsInt(row), step.speed(row), row.isExtrapolated(), step.tip(row));
        List<Series> series = Series.of(limited, Result::variant, LineStyle.MEASURED, dot);
        for (Result copy : rows) {
            if (copy.is(Role.YARDSTICK) && copy.onGpu()) {
                double speed = step.speed(copy).median();
                List<Dot> ends = List.of(Dot.at(counts.getMin(), speed), Dot.at(counts.getMax(), speed));
                series.add(new Series(copy.variant(), copy.variant() + ", whole GPU", LineStyle.GUIDE, ends));
            }
        }
        Lines plot = new Lines(new Axis("multiprocessors", Scale.LOG2), new Axis("GB/s", Scale.LINEAR), series, null);
        return Stream.of(Panel.of(run, rows, step.toString(), plot, Footnotes.caveats(limited)));
    }
}
