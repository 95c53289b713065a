package gradus.report;

import gradus.core.Words;
import gradus.report.Figure.Panel;
import gradus.report.Plot.Axis;
import gradus.report.Plot.Dot;
import gradus.report.Plot.Lines;
import gradus.report.Plot.Scale;
import gradus.report.Plot.Series;
import gradus.report.Plot.Style;
import gradus.report.Plot.Unit;
import gradus.report.text.Figures;
import gradus.report.text.Footnotes;
import java.util.ArrayList;
import java.util.DoubleSummaryStatistics;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Strong and weak scaling: speedup, efficiency, and a table with the serial fraction. */
final class ScalingCharts {
    private static final List<String> HEADINGS = List.of(
            "variant",
            "workers",
            "status",
            "median (ms)",
            "low",
            "high",
            "speedup",
            "efficiency (%)",
            "serial fraction (%)");

    private ScalingCharts() {}

    static Figure strong(List<Run> runs) {
        return new Figure(
                "matmul-strong",
                "Strong scaling",
                "More workers share one product, and ideally divide its time. The serial fraction is the part that"
                        + " Amdahl's law would blame for the gap: if it grows with the workers, the cause is overhead.",
                "gradus bench matmul --variants threads --sizes 2000 --threads 1,2,4",
                Figure.panels(runs, run -> panels(run, false)));
    }

    static Figure weak(List<Run> runs) {
        return new Figure(
                "matmul-weak",
                "Weak scaling",
                "Each worker brings rows of its own, so ideally the time stays the same and efficiency at 100%. The"
                        + " serial fraction is the one that Gustafson's law would blame for the gap.",
                "gradus bench matmul --variants threads --sizes 500x2000x2000 --threads 1,2,4 --weak",
                Figure.panels(runs, run -> panels(run, true)));
    }

    private static Stream<Panel> panels(Run run, boolean weak) {
        Map<String, List<ScalingSeries>> byChoice = ScalingSeries.of(run, weak).stream()
                .collect(Collectors.groupingBy(
                        series -> series.size() + (weak ? " for each of the " : " on ") + series.kind(),
                        LinkedHashMap::new,
                        Collectors.toList()));
        return byChoice.entrySet().stream()
                // A baseline is measured at several thread counts even where no sweep was asked for.
                .filter(entry -> entry.getValue().stream()
                        .anyMatch(series -> series.first().isRung()))
                .flatMap(entry -> {
                    List<ScalingSeries> all = entry.getValue();
                    Axis x = new Axis(all.getFirst().kind(), Scale.LOG2);
                    Lines speedup = new Lines(
                            x, new Axis(weak ? "scaled speedup" : "speedup", Scale.LOG2), lines(all, true), null);
                    Lines efficiency =
                            new Lines(x, new Axis("efficiency", Scale.LINEAR, Unit.PERCENT), lines(all, false), null);
                    String title = (weak ? "Weak" : "Strong") + " scaling: " + entry.getKey();
                    return Stream.of(
                            Panel.of(run, entry.getKey(), "Speedup", speedup, List.of()),
                            Panel.of(run, entry.getKey(), "Efficiency", efficiency, List.of()),
                            Panel.of(run, entry.getKey(), table(title, all)));
                });
    }

    private static List<Series> lines(List<ScalingSeries> all, boolean speedup) {
        List<Series> lines = new ArrayList<>();
        for (ScalingSeries series : all) {
            List<Dot> dots = series.rows().stream()
                    .map(row -> new Dot(
                            ScalingSeries.workers(row),
                            speedup ? series.speedup(row) : series.efficiency(row),
                            row.extrapolated(),
                            row.tip("efficiency " + series.efficiency(row).describe(Figures::percent))))
                    .toList();
            String serial = series.serialFraction(series.rows().getLast())
                    .filter(_ -> !speedup)
                    .map(share -> String.format(Locale.ROOT, ", %.1f%% serial", 100 * share))
                    .orElse("");
            Style style = series.first().isYardstick() ? Style.YARDSTICK : Style.MEASURED;
            lines.add(new Series(series.name(), series.name() + serial, style, dots));
            List<Dot> modelled = series.predictions().stream()
                    .filter(model -> speedup || !model.measured())
                    .map(model -> Dot.at(
                            model.ranks(),
                            speedup ? model.speedup() : model.efficiency(),
                            series.name() + ", " + Words.count(model.ranks(), "rank"),
                            "modelled: ~" + Text.seconds(model.seconds())))
                    .toList();
            if (!modelled.isEmpty()) {
                lines.add(new Series(series.name(), series.name() + ", modelled", Style.MODELLED, modelled));
            }
        }
        DoubleSummaryStatistics counts = lines.stream()
                .flatMap(line -> line.dots().stream())
                .mapToDouble(Dot::x)
                .summaryStatistics();
        lines.add(new Series(
                "ideal",
                "ideal",
                Style.GUIDE,
                Stream.of(counts.getMin(), counts.getMax())
                        .map(count -> Dot.at(count, speedup ? count : 1))
                        .toList()));
        return lines;
    }

    private static DataTable table(String title, List<ScalingSeries> all) {
        List<List<String>> rows = new ArrayList<>();
        Footnotes notes = new Footnotes();
        for (ScalingSeries series : all) {
            for (Row row : series.rows()) {
                List<String> cells = new ArrayList<>(
                        List.of(series.name(), Integer.toString(ScalingSeries.workers(row)), ResultTables.status(row)));
                cells.addAll(Text.milliseconds(row.endToEndSeconds()));
                cells.add(Text.plain(series.speedup(row).value()));
                cells.add(Text.plain(100 * series.efficiency(row).value()));
                cells.add(series.serialFraction(row)
                        .map(share -> Text.plain(100 * share))
                        .orElse(""));
                rows.add(cells);
            }
            series.predictions().stream().filter(model -> !model.measured()).forEach(model -> {
                rows.add(List.of(
                        series.name(),
                        Integer.toString(model.ranks()),
                        "modelled",
                        Text.milliseconds(model.seconds()),
                        "",
                        "",
                        Text.plain(model.speedup()),
                        Text.plain(100 * model.efficiency())));
                notes.add(series.name(), "the model gives each rank hardware of its own, and the ping-pong's link.");
            });
            if (series.isCrowded()) {
                notes.add(
                        series.name(), "workers shared hardware. Efficiency is per core or GPU that they really had.");
            }
            if (ScalingSeries.workers(series.first()) > 1) {
                notes.add(series.name(), "the first run is taken to have scaled perfectly.");
            }
        }
        List<Row> measured =
                all.stream().flatMap(series -> series.rows().stream()).toList();
        return DataTable.of(
                title,
                HEADINGS,
                rows,
                Stream.concat(notes.lines().stream(), Row.caveats(measured).stream())
                        .toList());
    }
}
