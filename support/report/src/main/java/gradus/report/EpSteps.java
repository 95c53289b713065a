package gradus.report;

import gradus.core.Workload;
import gradus.harness.bench.Statistics;
import gradus.report.Figure.Panel;
import gradus.report.Plot.Axis;
import gradus.report.Plot.Bar;
import gradus.report.Plot.Bars;
import gradus.report.Plot.Dot;
import gradus.report.Plot.Lines;
import gradus.report.Plot.Rule;
import gradus.report.Plot.Scale;
import gradus.report.Plot.Series;
import gradus.report.Plot.Style;
import gradus.report.Plot.Unit;
import gradus.report.text.Figures;
import gradus.report.text.Footnotes;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.stream.Stream;

/** Dispatch and combine, each by itself: its bandwidth against a copy's, and the tail of its latency. */
final class EpSteps {
    static final List<String> STEPS = List.of("dispatch", "combine");

    private static final List<String> PERCENTILE_NAMES = List.of("median", "90th", "99th", "slowest");

    private EpSteps() {}

    /** GB/s, read plus written. */
    static Estimate speed(Row row, String step) {
        return row.seconds(step).rate(row.json().get(step + "Bytes").number() / 1e9);
    }

    static List<String> tip(Row row, String step) {
        return List.of(
                row.label() + ": " + step,
                row.marked(speed(row, step).describe(Figures::number)) + " GB/s",
                row.marked(row.seconds(step).describe(Text::seconds)));
    }

    static Figure bandwidth(List<Run> runs) {
        return new Figure(
                "ep-bandwidth",
                "Bandwidth against the copy limit",
                "A plain copy of as many bytes, on the same hardware, is 100%. A step can pass it where the caches keep"
                        + " more of its rows, or where it mostly reads.",
                "gradus bench ep --hidden 7168",
                Figure.panels(
                        runs,
                        run -> Run.groups(
                                        run.timed(Workload.EP).stream()
                                                .filter(row -> row.json().has("dispatchCopyRatio") && !isCopy(row))
                                                .toList(),
                                        Row::problem)
                                .map(rows -> bandwidth(run, Run.widest(rows)))));
    }

    /** A copy is its own yardstick, while MPI's all-to-all is one that has the copy for its own. */
    private static boolean isCopy(Row row) {
        return row.isYardstick() && row.json().get("dispatchCopyRatio").positive() == 1;
    }

    private static Panel bandwidth(Run run, List<Row> rows) {
        List<Bar> bars = new ArrayList<>();
        for (Row row : rows) {
            for (String step : STEPS) {
                Estimate speed = speed(row, step);
                double share = row.json().get(step + "CopyRatio").positive();
                bars.add(new Bar(
                        step.equals(STEPS.getFirst()) ? row.label() : "",
                        step,
                        row.isYardstick() ? "yardstick" : step,
                        row.isYardstick(),
                        row.seconds(step).rate(share * row.seconds(step).value()),
                        row.extrapolated(),
                        List.of(row.marked(Text.speed(speed.value())), row.marked(Figures.percent(share))),
                        tip(row, step)));
            }
        }
        Axis axis = new Axis("speed over a plain copy", Scale.LINEAR, Unit.PERCENT);
        Bars plot = new Bars(axis, List.of("GB/s", "of the copy"), bars, new Rule(1, "copy"));
        return Panel.of(run, rows.getFirst().problem().toString(), "", plot, Row.caveats(rows));
    }

    static Figure latency(List<Run> runs) {
        return new Figure(
                "ep-latency",
                "Latency percentiles",
                "Lower is faster and flatter is steadier. Every rank waits for the slowest, so a model of many layers"
                        + " feels the right end of a line more than the left.",
                "gradus bench ep --mode low-latency --dtype fp8",
                Figure.panels(
                        runs,
                        run -> Run.groups(Run.widest(run.timed(Workload.EP)), Row::problem)
                                .flatMap(rows -> STEPS.stream().map(step -> latency(run, rows, step)))));
    }

    private static Panel latency(Run run, List<Row> rows, String step) {
        Footnotes few = new Footnotes();
        List<Series> series = new ArrayList<>();
        for (Row row : rows) {
            List<Double> samples = row.samples(step + "Samples");
            List<Dot> dots = new ArrayList<>(List.of(percentile(row, 0, row.seconds(step))));
            // With fewer rounds, a percentile would only repeat the slowest.
            if (samples.size() >= 10) {
                dots.add(percentile(row, 1, Estimate.exactly(Statistics.percentile(samples, 90))));
            }
            if (samples.size() >= 100) {
                dots.add(percentile(row, 2, Estimate.exactly(Statistics.percentile(samples, 99))));
            } else {
                few.add(row.name(), "too few rounds for every percentile. A larger --budget gives more.");
            }
            dots.add(percentile(row, 3, Estimate.exactly(Collections.max(samples))));
            series.add(Sweeps.series(row, row.name(), Style.MEASURED, dots));
        }
        Axis x = new Axis("percentile", Scale.LINEAR, Unit.NUMBER, PERCENTILE_NAMES);
        Lines plot = new Lines(x, new Axis("time", Scale.LOG10, Unit.SECONDS), series, null);
        List<String> notes =
                Stream.concat(few.lines().stream(), Row.caveats(rows).stream()).toList();
        return Panel.of(run, rows.getFirst().problem().toString(), step, plot, notes);
    }

    private static Dot percentile(Row row, int index, Estimate seconds) {
        String figure = PERCENTILE_NAMES.get(index) + ": " + row.marked(Text.seconds(seconds.value()));
        return new Dot(index, seconds, row.extrapolated(), List.of(row.label(), figure));
    }
}
