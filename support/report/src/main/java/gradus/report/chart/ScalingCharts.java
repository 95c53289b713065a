package gradus.report.chart;

import gradus.core.Variant.Role;
import gradus.core.Words;
import gradus.harness.matmul.bench.ScalingModel.Prediction;
import gradus.harness.results.Estimate;
import gradus.harness.results.Result;
import gradus.report.chart.Figure.Panel;
import gradus.report.chart.Plot.Axis;
import gradus.report.chart.Plot.Dot;
import gradus.report.chart.Plot.LineStyle;
import gradus.report.chart.Plot.Lines;
import gradus.report.chart.Plot.Scale;
import gradus.report.chart.Plot.Series;
import gradus.report.chart.Plot.Unit;
import gradus.report.data.Run;
import gradus.report.text.Figures;
import gradus.report.text.Footnotes;
import gradus.report.text.Table;
import java.util.ArrayList;
import java.util.DoubleSummaryStatistics;
import java.util.List;
import java.util.Locale;
import java.util.function.BiConsumer;
import java.util.stream.Stream;

/** Strong and weak scaling: speedup, efficiency, and a table with the serial fraction. */
public final class ScalingCharts {

    private ScalingCharts() {}

    /** With the {@code options} that make {@code bench} measure it. */
    public static Chart strong(String workload, String options) {
        return new Chart(
                workload + "-strong",
                "Strong scaling",
                "More workers share one problem, and ideally divide its time. The serial fraction is the part that"
                        + " Amdahl's law would blame for the gap: if it grows with the workers, the cause is overhead.",
                "gradus bench " + workload + " " + options,
                run -> panels(run, ScalingSeries.of(workload, run, false)));
    }

    public static Chart weak(String workload, String options) {
        return new Chart(
                workload + "-weak",
                "Weak scaling",
                "Each worker brings work of its own, so ideally the time stays the same and efficiency at 100%. The"
                        + " serial fraction is the one that Gustafson's law would blame for the gap.",
                "gradus bench " + workload + " " + options,
                run -> panels(run, ScalingSeries.of(workload, run, true)));
    }

    private static Stream<Panel> panels(Run run, List<ScalingSeries> found) {
        return Run.groups(found, ScalingSeries::title)
                // A baseline is measured at several thread counts even where no sweep was asked for.
                .filter(all -> all.stream().anyMatch(series -> series.first().is(Role.RUNG)))
                .flatMap(all -> {
                    ScalingSeries any = all.getFirst();
                    Axis x = new Axis(any.kind(), Scale.LOG2);
                    Lines speedup = new Lines(
                            x, new Axis(any.weak() ? "scaled speedup" : "speedup", Scale.LOG2), lines(all, true), null);
                    Lines efficiency =
                            new Lines(x, new Axis("efficiency", Scale.LINEAR, Unit.PERCENT), lines(all, false), null);
                    String title = (any.weak() ? "Weak" : "Strong") + " scaling: " + any.title();
                    return Stream.of(
                            Panel.of(run, any.title(), "Speedup", speedup, notes(all)),
                            Panel.of(run, any.title(), "Efficiency", efficiency, notes(all)),
                            Panel.of(run, any.title(), table(title, all)));
                });
    }

    private static List<Series> lines(List<ScalingSeries> all, boolean speedup) {
        List<Series> lines = new ArrayList<>();
        for (ScalingSeries series : all) {
            String serial = series.serialFraction(series.rows().getLast())
                    .filter(_ -> !speedup)
                    .map(share -> String.format(Locale.ROOT, ", %.1f%% serial", 100 * share))
                    .orElse("");
            List<Dot> dots =
                    series.rows().stream().map(row -> dot(series, row, speedup)).toList();
            lines.add(new Series(series.name(), series.name() + serial, LineStyle.of(series.first()), dots));
            List<Dot> modelled = series.predictions().stream()
                    .filter(model -> speedup || model.measuredSeconds() == null)
                    .map(model -> Dot.at(
                            model.ranks(),
                            speedup ? series.speedup(model) : model.efficiency(),
                            series.name() + ", " + Words.count(model.ranks(), "rank"),
                            "speedup ~" + Figures.number(series.speedup(model)),
                            "efficiency ~" + Figures.percent(model.efficiency()),
                            "modelled: ~" + Figures.time(model.modelSeconds())))
                    .toList();
            if (!modelled.isEmpty()) {
                lines.add(new Series(series.name(), series.name() + ", modelled", LineStyle.MODELLED, modelled));
            }
        }
        DoubleSummaryStatistics counts = lines.stream()
                .flatMap(line -> line.dots().stream())
                .mapToDouble(Dot::x)
                .summaryStatistics();
        List<Dot> ideal = Stream.of(counts.getMin(), counts.getMax())
                .map(count -> Dot.at(count, speedup ? count : 1))
                .toList();
        lines.add(new Series("ideal", "ideal", LineStyle.GUIDE, ideal));
        return lines;
    }

    private static Dot dot(ScalingSeries series, Result row, boolean ofSpeedup) {
        Estimate speedup = series.speedup(row), efficiency = series.efficiency(row);
        List<String> tip = Plot.tip(
                row,
                "speedup " + series.marked(row, speedup.describe(Figures::number)),
                "efficiency " + series.marked(row, efficiency.describe(Figures::percent)));
        boolean extrapolated = row.isExtrapolated() || series.first().isExtrapolated();
        return new Dot(ScalingSeries.workers(row), ofSpeedup ? speedup : efficiency, extrapolated, tip);
    }

    private static Table table(String title, List<ScalingSeries> all) {
        var table = new Table.Builder();
        for (ScalingSeries series : all) {
            for (Result row : series.rows()) {
                table.row("variant", series.name()).cell("workers", "" + ScalingSeries.workers(row));
                ResultTables.addTimes(table, row, row.endToEndSeconds());
                BiConsumer<String, Double> add =
                        (heading, own) -> table.cell(heading, series.marked(row, Figures.plain(own)));
                add.accept("speedup", series.speedup(row).median());
                add.accept("efficiency (%)", 100 * series.efficiency(row).median());
                series.serialFraction(row).ifPresent(share -> add.accept("serial fraction (%)", 100 * share));
            }
            for (Prediction model : series.predictions()) {
                if (model.measuredSeconds() == null) {
                    table.row("variant", series.name())
                            .cell("workers", "" + model.ranks())
                            .cell("status", "modelled");
                    table.cell("median (ms)", Figures.milliseconds(model.modelSeconds()));
                    table.cell("low (ms)", "").cell("high (ms)", "");
                    table.cell("speedup", Figures.plain(series.speedup(model)));
                    table.cell("efficiency (%)", Figures.plain(100 * model.efficiency()));
                }
            }
        }
        return table.titled(title, notes(all).lines());
    }

    static Footnotes notes(List<ScalingSeries> all) {
        Footnotes notes = Footnotes.caveats(
                all.stream().flatMap(series -> series.rows().stream()).toList());
        for (ScalingSeries series : all) {
            series.rows()
                    .forEach(row -> notes.add(series.name(), series.anomaly(row).orElse(null)));
            if (!series.predictions().isEmpty()) {
                notes.add(series.name(), "the model gives each rank hardware of its own, and the ping-pong's link.");
            }
            if (series.isCrowded()) {
                notes.add(
                        series.name(), "workers shared hardware. Efficiency is per core or GPU that they really had.");
            }
            if (ScalingSeries.workers(series.first()) > 1) {
                notes.add(series.name(), "the first run is taken to have scaled perfectly.");
            }
        }
        return notes;
    }
}
