package gradus.report;

import gradus.core.Workload;
import gradus.report.Figure.Panel;
import gradus.report.Plot.Axis;
import gradus.report.Plot.Dot;
import gradus.report.Plot.Lines;
import gradus.report.Plot.Scale;
import gradus.report.Plot.Series;
import gradus.report.Plot.Style;
import gradus.report.text.Figures;
import gradus.report.text.Footnotes;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.DoubleSummaryStatistics;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.DoubleStream;
import java.util.stream.Stream;

/** What speed is bought against: the hardware's roofline, and accuracy. */
final class LimitCharts {
    private LimitCharts() {}

    static Figure roofline(List<Run> runs) {
        return new Figure(
                "matmul-roofline",
                "Roofline",
                "The slope is the measured bandwidth of memory and the flat part the measured peak of arithmetic. A"
                        + " point under the slope is held back by memory; the gap above any point is what is left to win.",
                "gradus bench matmul --sizes 2000,4000x4x4000",
                Figure.panels(
                        runs, run -> Run.groups(onOneDevice(run), Row::onGpu).flatMap(rows -> roofline(run, rows))));
    }

    private static List<Row> onOneDevice(Run run) {
        return Run.widest(run.timed(Workload.MATMUL)).stream()
                .filter(row -> row.isFixed() && row.ranks().isEmpty())
                .toList();
    }

    private static Stream<Panel> roofline(Run run, List<Row> rows) {
        List<Roof> roofs = Roof.of(run).stream()
                .filter(roof -> rows.stream().anyMatch(roof::isOver))
                .toList();
        if (roofs.isEmpty()) {
            return Stream.empty();
        }
        DoubleSummaryStatistics span = DoubleStream.concat(
                        rows.stream().mapToDouble(LimitCharts::intensity),
                        roofs.stream().flatMapToDouble(roof -> DoubleStream.of(roof.ridge() / 8, roof.ridge() * 2)))
                .summaryStatistics();
        double from = Math.pow(10, Math.floor(Math.log10(span.getMin())));
        double to = Math.pow(10, Math.ceil(Math.log10(span.getMax())));

        List<Series> series = new ArrayList<>();
        for (Roof roof : roofs) {
            List<Dot> corners = Stream.of(from, roof.ridge(), to)
                    .map(x -> Dot.at(x, roof.at(x)))
                    .toList();
            series.add(
                    new Series("roof", "roof, " + (roof.gpu() ? "FP32 cores" : roof.hardware()), Style.GUIDE, corners));
        }
        Run.groups(rows, Row::label)
                .forEach(own -> series.add(Sweeps.series(
                        own.getFirst(),
                        own.getFirst().label(),
                        Style.UNJOINED,
                        own.stream()
                                .sorted(Comparator.comparingDouble(LimitCharts::intensity))
                                .map(row -> new Dot(intensity(row), row.speed(), row.extrapolated(), row.tip()))
                                .toList())));

        Footnotes notes = new Footnotes();
        rows.stream()
                .filter(row -> row.place().tensorCores())
                .forEach(row -> notes.add(
                        row.name(), "on tensor cores, which this roof does not bound. Theirs is not measured."));
        List<String> lines = new ArrayList<>(List.of(
                roofs.stream().map(Roof::toString).collect(Collectors.joining("; ", "Measured: ", ".")),
                "Bytes are those of A, B and C, each once. A rung that rereads them is really further left."));
        if (roofs.stream().anyMatch(roof -> roof.gigabytesPerSecond() == null)) {
            lines.add("This file has no bandwidth, so the roof has no slope. Run its benchmark again to measure it.");
        }
        lines.addAll(notes.lines());
        lines.addAll(Row.caveats(rows));
        Lines plot =
                new Lines(new Axis("operations a byte", Scale.LOG10), new Axis("GFLOP/s", Scale.LOG10), series, null);
        return Stream.of(Panel.of(run, "", rows.getFirst().onGpu() ? "GPU" : "CPU", plot, lines));
    }

    private static double intensity(Row row) {
        double m = row.json().get("m").count(),
                n = row.json().get("n").count(),
                k = row.json().get("k").count();
        return 2 * m * n * k / (Float.BYTES * (m * k + k * n + m * n));
    }

    static Figure accuracy(List<Run> runs) {
        return new Figure(
                "matmul-error",
                "Error against speed",
                "Up is faster and left is more accurate, so a point at the upper left of another beats it on both. The"
                        + " error is ‖C−R‖/‖R‖ against a float64 product R.",
                "gradus bench matmul",
                Figure.panels(
                        runs,
                        run -> Run.groups(Run.widest(run.timed(Workload.MATMUL)), Row::problem)
                                .map(rows -> accuracy(run, rows))));
    }

    private static Panel accuracy(Run run, List<Row> rows) {
        List<Series> series = new ArrayList<>();
        for (Row row : rows) {
            double error = row.json().get("error").number();
            Dot dot = new Dot(error, row.speed(), row.extrapolated(), row.tip("error " + Figures.error(error)));
            series.add(Sweeps.series(row, row.name(), Style.UNJOINED, List.of(dot)));
        }
        Lines plot =
                new Lines(new Axis("relative error", Scale.LINEAR), new Axis("GFLOP/s", Scale.LOG10), series, null);
        return Panel.of(run, rows.getFirst().problem().toString(), "", plot, Row.caveats(rows));
    }
}
