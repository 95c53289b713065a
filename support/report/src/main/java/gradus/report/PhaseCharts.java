package gradus.report;

import static gradus.core.matmul.DistributedJob.START_UP;

import gradus.core.Workload;
import gradus.report.Figure.Panel;
import gradus.report.Plot.Stack;
import gradus.report.Plot.Stacks;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Where the time of a call on a GPU or on ranks goes. */
final class PhaseCharts {
    private PhaseCharts() {}

    static Figure of(List<Run> runs) {
        return new Figure(
                "matmul-phases",
                "Time by phase",
                "Each bar is one call, divided by where its time went. The less of it is compute, the less a faster"
                        + " kernel can help.",
                "gradus bench matmul --variants cuda,mpi --sizes 2000",
                Figure.panels(
                        runs,
                        run -> Run.groups(
                                        run.timed(Workload.MATMUL).stream()
                                                .filter(row -> (row.onGpu()
                                                                || row.ranks().isPresent())
                                                        && total(row) > 0)
                                                .toList(),
                                        row -> List.of(
                                                row.problem(), row.ranks().isPresent()))
                                .map(rows -> panel(run, rows))));
    }

    private static Panel panel(Run run, List<Row> rows) {
        List<String> parts = rows.stream()
                .flatMap(row -> timed(row).keySet().stream())
                .distinct()
                .toList();
        List<Stack> stacks = rows.stream()
                .map(row -> {
                    List<Double> seconds = parts.stream()
                            .map(part -> timed(row).getOrDefault(part, 0.0))
                            .toList();
                    return new Stack(
                            row.label(),
                            row.marked(Text.seconds(total(row))),
                            seconds.stream().map(part -> part / total(row)).toList(),
                            seconds.stream().map(Text::seconds).toList());
                })
                .toList();
        boolean ranks = rows.getFirst().ranks().isPresent();
        List<String> notes = new ArrayList<>(
                List.of(
                        ranks
                                ? "A single call of median length, on its slowest rank, so there is no interval."
                                : "A single call in three steps, so there is no interval. A call from end to end overlaps them."));
        rows.stream()
                .flatMap(row -> row.json().get("phases").find(START_UP).stream()
                        .map(seconds -> Text.seconds(seconds.number()) + " for " + row.label()))
                .reduce((first, next) -> first + "; " + next)
                .ifPresent(times -> notes.add("Start-up is not in the bars: " + times + "."));
        notes.addAll(Row.caveats(rows));
        return Panel.of(
                run,
                rows.getFirst().problem().toString(),
                ranks ? "Ranks" : "One GPU",
                new Stacks(parts, stacks),
                notes);
    }

    private static Map<String, Double> timed(Row row) {
        Map<String, Double> phases =
                row.json().find("phases").map(Fields::numbersByName).orElseGet(HashMap::new);
        phases.remove(START_UP);
        return phases;
    }

    private static double total(Row row) {
        return timed(row).values().stream().mapToDouble(Double::doubleValue).sum();
    }
}
