package gradus.report.matmul;

import static gradus.core.matmul.DistributedJob.START_UP;
import static gradus.core.matmul.MatmulVariant.WORKLOAD;

import gradus.core.Variant.Role;
import gradus.harness.matmul.bench.MatmulDetails;
import gradus.harness.results.Estimate;
import gradus.harness.results.Problem;
import gradus.harness.results.Result;
import gradus.report.chart.Chart;
import gradus.report.chart.Figure.Panel;
import gradus.report.chart.Plot.Axis;
import gradus.report.chart.Plot.Dot;
import gradus.report.chart.Plot.LineStyle;
import gradus.report.chart.Plot.Lines;
import gradus.report.chart.Plot.Rule;
import gradus.report.chart.Plot.Scale;
import gradus.report.chart.Plot.Series;
import gradus.report.chart.Plot.Stack;
import gradus.report.chart.Plot.Stacks;
import gradus.report.chart.Plot.Unit;
import gradus.report.data.Run;
import gradus.report.text.Figures;
import gradus.report.text.Footnotes;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Stream;

/** Where the time of a call on a GPU or on ranks goes, and from what size a GPU repays its copies. */
final class PhaseCharts {
    static final Chart PHASES = new Chart(
            "matmul-phases",
            "Time by phase",
            "Each bar is one call, divided by where its time went. The less of it is compute, the less a faster"
                    + " kernel can help.",
            "gradus bench matmul --variants cuda,mpi --sizes 2000",
            run -> Run.groups(
                            run.timed(WORKLOAD, row -> (row.onGpu() || row.ranks() != null) && total(row) > 0),
                            row -> List.of(row.problem(), row.ranks() != null))
                    .map(rows -> phases(run, rows)));

    static final Chart CROSSOVER = new Chart(
            "matmul-crossover",
            "The size from which the GPU wins",
            "Lower is faster. Each point is the best rung at its size, and the GPU wins once its time with the"
                    + " copies there and back falls below the CPU's.",
            "gradus bench matmul " + MatmulView.SIZES + " --variants threads,cuda",
            PhaseCharts::crossover);

    private PhaseCharts() {}

    private static Panel phases(Run run, List<Result> rows) {
        boolean ranks = rows.getFirst().ranks() != null;
        String noInterval = ranks
                ? "A single call of median length, on its slowest rank, so there is no interval."
                : "A single call in three steps, so there is no interval. A call from end to end overlaps them.";
        Footnotes notes = Footnotes.caveats(rows).add(noInterval);
        List<String> parts = rows.stream()
                .flatMap(row -> timed(row).keySet().stream())
                .distinct()
                .toList();
        List<Stack> stacks = new ArrayList<>();
        for (Result row : rows) {
            List<Double> seconds = parts.stream()
                    .map(part -> timed(row).getOrDefault(part, 0.0))
                    .toList();
            stacks.add(new Stack(
                    row.label(),
                    row.marked(Figures.time(total(row))),
                    seconds.stream().map(part -> part / total(row)).toList(),
                    seconds.stream().map(Figures::time).toList()));
            Double startUp = MatmulDetails.of(row).phases().get(START_UP);
            notes.add(row.label(), startUp == null ? null : Figures.time(startUp) + " of start-up is not in the bar.");
        }
        return Panel.of(run, rows, ranks ? "Ranks" : "One GPU", new Stacks(parts, stacks), notes);
    }

    private static Map<String, Double> timed(Result row) {
        Map<String, Double> phases = new LinkedHashMap<>(MatmulDetails.of(row).phases());
        phases.remove(START_UP);
        return phases;
    }

    private static double total(Result row) {
        return timed(row).values().stream().mapToDouble(Double::doubleValue).sum();
    }

    /** The best rung of either kind at one size. */
    private record Best(Result cpu, Result gpu) {
        boolean gpuWins() {
            Estimate theirs = cpu.seconds(), ours = gpu.endToEndSeconds();
            return ours.median() < theirs.median() && !ours.isWithinNoiseOf(theirs);
        }
    }

    private static Stream<Panel> crossover(Run run) {
        List<Best> sizes = Run.groups(
                        run.timed(WORKLOAD, row -> row.is(Role.RUNG) && row.ranks() == null), Result::problem)
                .flatMap(rows ->
                        best(rows, false).flatMap(cpu -> best(rows, true).map(gpu -> new Best(cpu, gpu))).stream())
                .toList();
        if (sizes.size() < 2) {
            return Stream.empty();
        }
        int lost = sizes.size()
                - (int) sizes.reversed().stream().takeWhile(Best::gpuWins).count();
        Rule rule = null;
        String verdict = "The GPU does not clearly win at the largest size that was measured.";
        if (lost == 0) {
            verdict = "The GPU wins at every size that was measured, from "
                    + sizes.getFirst().gpu.problem().title() + " on.";
        } else if (lost < sizes.size()) {
            Problem from = sizes.get(lost).gpu.problem();
            rule = new Rule(from.size(), "the GPU wins from here");
            verdict = "The GPU wins from " + from.title() + " on, but not clearly at "
                    + sizes.get(lost - 1).gpu.problem().title() + ".";
        }
        List<Series> series = List.of(
                times("CPU", sizes.stream().map(Best::cpu), Result::seconds),
                times("GPU, with the copies", sizes.stream().map(Best::gpu), Result::endToEndSeconds),
                times("GPU, resident data", sizes.stream().map(Best::gpu), Result::seconds));
        Lines plot = new Lines(
                new Axis(MatmulView.SIDE, Scale.LOG2), new Axis("time", Scale.LOG10, Unit.SECONDS), series, rule);
        List<Result> rows =
                sizes.stream().flatMap(best -> Stream.of(best.cpu, best.gpu)).toList();
        return Stream.of(Panel.of(run, "", "", plot, Footnotes.caveats(rows).add(verdict)));
    }

    private static Optional<Result> best(List<Result> rows, boolean gpu) {
        return rows.stream()
                .filter(row -> row.onGpu() == gpu)
                .min(Comparator.comparingDouble(row -> row.endToEndSeconds().median()));
    }

    private static Series times(String label, Stream<Result> rows, Function<Result, Estimate> time) {
        Stream<Dot> dots = rows.map(row -> {
            String figure = row.marked(time.apply(row).describe(Figures::time));
            List<String> tip = List.of(row.label(), row.problem().sizes(), figure);
            return new Dot(row.problem().size(), time.apply(row), row.isExtrapolated(), tip);
        });
        return new Series(label, label, LineStyle.MEASURED, dots.toList());
    }
}
