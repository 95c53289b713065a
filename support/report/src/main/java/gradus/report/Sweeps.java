package gradus.report;

import gradus.core.Workload;
import gradus.report.Figure.Panel;
import gradus.report.Plot.Axis;
import gradus.report.Plot.Dot;
import gradus.report.Plot.Lines;
import gradus.report.Plot.Rule;
import gradus.report.Plot.Scale;
import gradus.report.Plot.Series;
import gradus.report.Plot.Style;
import gradus.report.Plot.Unit;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.IntSummaryStatistics;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.ToDoubleFunction;
import java.util.stream.Stream;

/** Speed along one setting: the size of the problem, or the share of a GPU. */
final class Sweeps {
    private static final String SIZES = "gradus bench matmul --sizes 64,128,256,512,1000,2000";
    private static final Axis SIDE = new Axis("n, or the cube root of mnk", Scale.LOG2);

    private Sweeps() {}

    static Figure bySize(Workload workload, List<Run> runs) {
        boolean matmul = workload == Workload.MATMUL;
        return new Figure(
                workload.id() + "-sizes",
                "Speed against size",
                "Higher is faster, and the grey dashed line is " + (matmul ? "the vendor's library" : "the yardstick")
                        + ". A line that climbs is still paying off fixed costs; one that falls has outgrown a cache.",
                matmul ? SIZES : "gradus bench ep --tokens 16,128,1024",
                Figure.panels(
                        runs,
                        run -> Run.groups(Run.widest(run.timed(workload)), Row::onGpu)
                                .flatMap(rows -> speeds(
                                        run,
                                        rows,
                                        Row::label,
                                        matmul ? SIDE : new Axis("tokens on each rank", Scale.LOG2),
                                        row -> row.problem().size()))));
    }

    private static Stream<Panel> speeds(
            Run run, List<Row> rows, Function<Row, String> line, Axis x, ToDoubleFunction<Row> at) {
        List<List<Row>> lines =
                Run.groups(rows, line).filter(own -> own.size() > 1).toList();
        if (lines.isEmpty()) {
            return Stream.empty();
        }
        List<Series> series = lines.stream()
                .map(own -> series(
                        own.getFirst(),
                        line.apply(own.getFirst()),
                        Style.MEASURED,
                        own.stream()
                                .map(row -> new Dot(at.applyAsDouble(row), row.speed(), row.extrapolated(), row.tip()))
                                .toList()))
                .toList();
        Row first = rows.getFirst();
        Lines plot = new Lines(x, new Axis(first.problem().unit(), Scale.LOG10), series, null);
        List<String> notes = Row.caveats(lines.stream().flatMap(List::stream).toList());
        return Stream.of(Panel.of(run, "", first.onGpu() ? "GPU, resident data" : "CPU", plot, notes));
    }

    /** A yardstick keeps its own style in every chart. */
    static Series series(Row row, String label, Style style, List<Dot> dots) {
        return new Series(row.name(), label, row.isYardstick() ? Style.YARDSTICK : style, dots);
    }

    static Figure byMultiprocessors(List<Run> runs) {
        return new Figure(
                "ep-multiprocessors",
                "Speed against the share of the GPU",
                "Multiprocessors that move rows are taken from the model's arithmetic. Where a line flattens, more of"
                        + " them buy nothing.",
                "gradus bench ep --variants cuda --sms 8,16,32,64",
                Figure.panels(
                        runs,
                        run -> Run.groups(run.timed(Workload.EP), Row::problem)
                                .flatMap(rows -> multiprocessors(run, rows))));
    }

    private static Stream<Panel> multiprocessors(Run run, List<Row> rows) {
        List<Row> limited =
                rows.stream().filter(row -> row.multiprocessors().isPresent()).toList();
        IntSummaryStatistics counts = limited.stream()
                .mapToInt(row -> row.multiprocessors().orElseThrow())
                .summaryStatistics();
        if (counts.getMax() <= counts.getMin()) {
            return Stream.empty();
        }
        return EpSteps.STEPS.stream().map(step -> {
            List<Series> series = new ArrayList<>();
            Run.groups(limited, Row::name)
                    .forEach(own -> series.add(series(
                            own.getFirst(),
                            own.getFirst().name(),
                            Style.MEASURED,
                            own.stream()
                                    .map(row -> new Dot(
                                            row.multiprocessors().orElseThrow(),
                                            EpSteps.speed(row, step),
                                            row.extrapolated(),
                                            EpSteps.tip(row, step)))
                                    .toList())));
            rows.stream().filter(row -> row.isYardstick() && row.onGpu()).forEach(copy -> {
                double speed = EpSteps.speed(copy, step).value();
                List<Dot> ends = List.of(Dot.at(counts.getMin(), speed), Dot.at(counts.getMax(), speed));
                series.add(new Series(copy.name(), copy.name() + ", whole GPU", Style.GUIDE, ends));
            });
            Lines plot =
                    new Lines(new Axis("multiprocessors", Scale.LOG2), new Axis("GB/s", Scale.LINEAR), series, null);
            return Panel.of(run, rows.getFirst().problem().toString(), step, plot, Row.caveats(limited));
        });
    }

    static Figure crossover(List<Run> runs) {
        return new Figure(
                "matmul-crossover",
                "The size from which the GPU wins",
                "Lower is faster. Each point is the best rung at its size, and the GPU wins once its time with the"
                        + " copies there and back falls below the CPU's.",
                SIZES + " --variants threads,cuda",
                Figure.panels(runs, Sweeps::crossover));
    }

    /** The best rung of either kind at one size. */
    private record Duel(Row cpu, Row gpu) {
        boolean gpuWins() {
            Estimate theirs = cpu.seconds(), ours = gpu.endToEndSeconds();
            return ours.value() < theirs.value() && !ours.isWithinNoiseOf(theirs);
        }
    }

    private static Stream<Panel> crossover(Run run) {
        List<Duel> duels = Run.groups(run.timed(Workload.MATMUL), Row::problem)
                .flatMap(rows ->
                        best(rows, false).flatMap(cpu -> best(rows, true).map(gpu -> new Duel(cpu, gpu))).stream())
                .toList();
        if (duels.size() < 2) {
            return Stream.empty();
        }
        List<Duel> won =
                duels.reversed().stream().takeWhile(Duel::gpuWins).toList().reversed();
        Rule rule = null;
        String verdict = "The GPU does not clearly win at the largest size that was measured.";
        if (won.size() == duels.size()) {
            verdict = "The GPU wins at every size that was measured, from "
                    + won.getFirst().gpu.problem() + " on.";
        } else if (!won.isEmpty()) {
            Problem from = won.getFirst().gpu.problem();
            rule = new Rule(from.size(), "the GPU wins from here");
            verdict = "The GPU wins from " + from + " on, but not clearly at "
                    + duels.get(duels.size() - won.size() - 1).gpu.problem() + ".";
        }
        List<Series> series = List.of(
                times("CPU", duels, Duel::cpu, Row::seconds),
                times("GPU, with the copies", duels, Duel::gpu, Row::endToEndSeconds),
                times("GPU, resident data", duels, Duel::gpu, Row::seconds));
        List<String> notes = new ArrayList<>(List.of(verdict));
        notes.addAll(Row.caveats(
                duels.stream().flatMap(duel -> Stream.of(duel.cpu, duel.gpu)).toList()));
        return Stream.of(Panel.of(
                run, "", "", new Lines(SIDE, new Axis("time", Scale.LOG10, Unit.SECONDS), series, rule), notes));
    }

    private static Optional<Row> best(List<Row> rows, boolean gpu) {
        return rows.stream()
                .filter(row -> row.isRung() && row.onGpu() == gpu && row.ranks().isEmpty())
                .min(Comparator.comparingDouble(row -> row.endToEndSeconds().value()));
    }

    private static Series times(
            String label, List<Duel> duels, Function<Duel, Row> side, Function<Row, Estimate> time) {
        return new Series(
                label,
                label,
                Style.MEASURED,
                duels.stream()
                        .map(side)
                        .map(row -> new Dot(
                                row.problem().size(),
                                time.apply(row),
                                row.extrapolated(),
                                List.of(
                                        row.label(),
                                        row.problem().sizes(),
                                        row.marked(time.apply(row).describe(Text::seconds)))))
                        .toList());
    }
}
