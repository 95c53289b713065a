package gradus.report.chart;

import gradus.harness.results.Result;
import gradus.report.chart.Figure.Panel;
import gradus.report.chart.Plot.Axis;
import gradus.report.chart.Plot.Bar;
import gradus.report.chart.Plot.Bars;
import gradus.report.chart.Plot.Scale;
import gradus.report.data.Results;
import gradus.report.data.Run;
import gradus.report.text.Figures;
import gradus.report.text.Footnotes;
import gradus.report.text.Table;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** The same variant on the same problem in several runs, each against the first of them that has it. */
public final class RunComparison {

    /**
     * A variant's speed in one run over that in the reference run. The components are JSON keys.
     *
     * @param verdict "faster", "slower" or "within noise"
     */
    public record Difference(
            String workload,
            String problem,
            String variant,
            String run,
            String workers,
            String referenceRun,
            String referenceWorkers,
            double speedup,
            String verdict) {}

    /** A row with the label of the run that it is from. */
    private record Entry(String run, Result row) {
        Difference from(Entry first) {
            double ratio = first.row.seconds().over(row.seconds());
            String verdict = row.seconds().isWithinNoiseOf(first.row.seconds())
                    ? "within noise"
                    : ratio > 1 ? "faster" : "slower";
            return new Difference(
                    row.workload(),
                    row.problem().title(),
                    row.variant(),
                    run,
                    row.workers(),
                    first.run,
                    first.row.workers(),
                    ratio,
                    verdict);
        }
    }

    private final List<Run> runs;

    /** Each has two entries or more, of which the first is the reference. */
    private final List<List<Entry>> matches;

    public RunComparison(List<Run> runs) {
        this.runs = runs;
        List<Entry> entries = Results.workloads().stream()
                .flatMap(workload -> runs.stream()
                        .flatMap(run -> run.timed(workload).stream().map(row -> new Entry(run.label(), row))))
                .toList();
        // Pairs equal worker counts; and the largest of each run, which is how a laptop compares with a cluster.
        matches = Run.groups(
                        entries,
                        entry -> List.of(
                                entry.row.workload(), entry.row.problem().title(), entry.row.variant()))
                .flatMap(same -> Stream.concat(
                        Run.groups(same, entry -> entry.row.workers()),
                        Stream.of(
                                Run.groups(same, Entry::run).map(List::getLast).toList())))
                .filter(match -> Run.groups(match, Entry::run).count() > 1)
                .distinct()
                .toList();
    }

    public List<Difference> differences() {
        return matches.stream()
                .flatMap(match -> match.stream().skip(1).map(entry -> entry.from(match.getFirst())))
                .toList();
    }

    public Figure figure() {
        return new Figure(
                "comparison",
                "The runs side by side",
                "Each bar is measured against the first of its group. A difference is within the noise if the 95%"
                        + " intervals overlap or it is under 5%, which two runs of one program often differ by.",
                "gradus bench matmul --sizes 1000  # the same sizes and options for each file",
                Run.groups(matches, match -> choice(match.getFirst().row))
                        .flatMap(this::panels)
                        .toList());
    }

    private Stream<Panel> panels(List<List<Entry>> ofProblem) {
        List<Bar> bars = new ArrayList<>();
        var table = new Table.Builder();
        for (List<Entry> match : ofProblem) {
            for (Entry entry : match) {
                Result row = entry.row;
                String mark = row.isExtrapolated() || match.getFirst().row.isExtrapolated() ? "~" : "";
                Difference difference = entry.equals(match.getFirst()) ? null : entry.from(match.getFirst());
                String note = entry.run + (row.workers().isEmpty() ? "" : ", " + row.workers());
                bars.add(
                        difference == null
                                ? Bar.speed(row, row.variant(), note, entry.run, "")
                                : Bar.speed(row, "", note, entry.run, arrow(difference, mark)));
                table.row("problem", row.problem().sizes()).cell("variant", row.variant());
                table.cell("run", entry.run).cell("workers", row.workers());
                ResultTables.addTimes(table, row, row.seconds());
                if (difference != null) {
                    table.cell("speed over the first", mark + Figures.plain(difference.speedup));
                    table.cell("verdict", difference.verdict);
                }
            }
        }
        List<Result> rows =
                ofProblem.stream().flatMap(List::stream).map(Entry::row).toList();
        String choice = choice(rows.getFirst()),
                unit = rows.getFirst().problem().unit();
        String hardware =
                runs.stream().map(run -> run.label() + ": " + run.hardware()).collect(Collectors.joining(". "));
        Bars plot = new Bars(new Axis(unit, Scale.LOG10), List.of(unit, "difference"), bars, null);
        List<String> caveats = Footnotes.caveats(rows).lines();
        Table figures =
                table.titled(choice, Footnotes.caveats(rows).add(hardware).lines());
        return Stream.of(
                new Panel("", hardware, choice, "", plot, null, caveats),
                new Panel("", hardware, choice, "", null, figures, List.of()));
    }

    private static String choice(Result row) {
        return row.workload() + " " + row.problem().title();
    }

    private static String arrow(Difference difference, String mark) {
        return switch (difference.verdict) {
            case "faster" -> "▲ " + mark + Figures.factor(difference.speedup) + " faster";
            case "slower" -> "▼ " + mark + Figures.factor(1 / difference.speedup) + " slower";
            default -> "≈ within noise";
        };
    }
}
