package gradus.report.matmul;

import static gradus.core.matmul.MatmulVariant.WORKLOAD;

import gradus.core.Variant.Role;
import gradus.core.Words;
import gradus.harness.matmul.bench.MatmulDetails;
import gradus.harness.matmul.bench.SeededProduct;
import gradus.harness.results.Peak;
import gradus.harness.results.Problem;
import gradus.harness.results.Result;
import gradus.report.chart.Chart;
import gradus.report.chart.Figure.Panel;
import gradus.report.chart.Plot.Axis;
import gradus.report.chart.Plot.Dot;
import gradus.report.chart.Plot.LineStyle;
import gradus.report.chart.Plot.Lines;
import gradus.report.chart.Plot.Scale;
import gradus.report.chart.Plot.Series;
import gradus.report.data.Run;
import gradus.report.text.Figures;
import gradus.report.text.Footnotes;
import java.util.ArrayList;
import java.util.DoubleSummaryStatistics;
import java.util.List;
import java.util.Objects;
import java.util.function.Function;
import java.util.stream.DoubleStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** What speed is bought against: the hardware's roofline, and accuracy. */
final class LimitCharts {
    private static final Axis SPEED = new Axis(Problem.GFLOPS, Scale.LOG10);

    static final Chart ROOFLINE = new Chart(
            "matmul-roofline",
            "Roofline",
            "The slope is the measured bandwidth of memory and the flat part the measured peak of arithmetic. A"
                    + " point under the slope is held back by memory; the gap above any point is what is left to win.",
            "gradus bench matmul --sizes 2000,4000x4x4000",
            run -> {
                List<Result> onOneDevice = run.timed(WORKLOAD, row -> !row.is(Role.CHOOSER) && row.ranks() == null);
                return Run.groups(Run.widest(onOneDevice), Result::onGpu).flatMap(rows -> roofline(run, rows));
            });

    static final Chart ACCURACY = new Chart(
            "matmul-error",
            "Error against speed",
            "Up is faster and left is more accurate, so a point at the upper left of another beats it on both. The"
                    + " error is ‖C−R‖/‖R‖ against a float64 product R.",
            "gradus bench matmul",
            Chart.byProblem(WORKLOAD, _ -> true, LimitCharts::accuracy));

    private LimitCharts() {}

    private static Stream<Panel> roofline(Run run, List<Result> rows) {
        List<Peak> roofs = run.stored().allPeaks().stream()
                .filter(roof -> rows.stream().anyMatch(row -> isOver(roof, row)))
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
        Footnotes notes = Footnotes.caveats(rows)
                .add("Measured: " + Figures.peaks(roofs) + ".")
                .add("Bytes are those of A, B and C, each once. A rung that rereads them is really further left.");
        for (Peak roof : roofs) {
            List<Dot> corners = Stream.of(from, roof.ridge(), to)
                    .map(x -> Dot.at(x, roof.at(x)))
                    .toList();
            String hardware = roof.threads() == null ? "FP32 cores" : Words.count(roof.threads(), "thread");
            series.add(new Series("roof", "roof, " + hardware, LineStyle.GUIDE, corners));
            if (roof.bytesPerSecond() == null) {
                notes.add(
                        "This file has no bandwidth, so the roof has no slope. Run its benchmark again to measure it.");
            }
        }
        Function<Result, Dot> dot =
                row -> Dot.speed(intensity(row), row, Figures.number(intensity(row)) + " operations a byte");
        series.addAll(Series.of(rows, Result::label, LineStyle.UNJOINED, dot));
        Run.groups(rows, Result::label).flatMap(List::stream).forEach(row -> {
            if (row.facts().tensorCores()) {
                notes.add(row.variant(), "on tensor cores, which this roof does not bound. Theirs is not measured.");
            } else {
                roofs.stream()
                        .filter(roof -> isOver(roof, row))
                        .forEach(roof -> notes.add(row.variant(), whyAbove(roof, row, run)));
            }
        });
        Lines plot = new Lines(new Axis("operations a byte", Scale.LOG10), SPEED, series, null);
        return Stream.of(Panel.of(run, "", rows.getFirst().onGpu() ? "GPU" : "CPU", plot, notes));
    }

    /** Null for a point under its roof. */
    private static @Nullable String whyAbove(Peak roof, Result row, Run run) {
        double speed = row.speed().median();
        if (speed <= roof.at(intensity(row))) {
            return null;
        } else if (speed <= roof.gflops()) {
            return "above the slope, since its matrices fit in a cache, which is faster than the memory that was measured.";
        } else if (row.isNormWise()) {
            return "above the roof, since it is credited with 2mnk operations and does fewer.";
        }
        return "above the roof, so the peak was measured too low"
                + (Footnotes.busy(run.rows()).isPresent()
                        ? ": other programs were busy."
                        : ". The clock may have changed; measure again.");
    }

    private static boolean isOver(Peak roof, Result row) {
        return Objects.equals(roof.threads(), row.onGpu() ? null : row.threads());
    }

    private static double intensity(Result row) {
        return ((SeededProduct) row.problem()).intensity();
    }

    private static Stream<Panel> accuracy(Run run, List<Result> rows) {
        List<Series> series = Series.of(rows, Result::variant, LineStyle.UNJOINED, row -> {
            double error = MatmulDetails.of(row).error();
            return Dot.speed(error, row, "error " + Figures.error(error));
        });
        Lines plot = new Lines(new Axis("relative error", Scale.LINEAR), SPEED, series, null);
        return Stream.of(Panel.of(run, rows, "", plot, Footnotes.caveats(rows)));
    }
}
