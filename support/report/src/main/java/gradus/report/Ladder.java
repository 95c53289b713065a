package gradus.report;

import gradus.core.Workload;
import gradus.harness.bench.Status;
import gradus.report.Figure.Panel;
import gradus.report.Plot.Axis;
import gradus.report.Plot.Bar;
import gradus.report.Plot.Bars;
import gradus.report.Plot.Scale;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Collectors;

/** Each rung with its idea, its speed and the factor that it bought. */
final class Ladder {
    private Ladder() {}

    static Figure of(Workload workload, List<Run> runs) {
        return new Figure(
                workload.id() + "-ladder",
                workload == Workload.MATMUL ? "The ladder of the matrix product" : "The ladder of dispatch and combine",
                "Each rung adds one idea, and its step is its speed over the rung before it. Whiskers are 95% intervals,"
                        + " and ≈ marks a step within the noise.",
                "gradus bench " + workload.id(),
                Figure.panels(
                        runs,
                        run -> Run.groups(Run.widest(run.rows(workload)), Row::problem)
                                .filter(rows -> rows.getFirst().problem().work() > 0)
                                .filter(rows -> rows.stream().anyMatch(row -> row.status() != Status.SKIPPED))
                                .map(rows -> panel(run, rows))));
    }

    private static Panel panel(Run run, List<Row> rows) {
        List<Bar> bars = new ArrayList<>();
        List<Row> climbed = new ArrayList<>();
        for (Row row : rows) {
            if (row.status() != Status.SKIPPED) {
                bars.add(bar(row, row.ok() && row.isRung() ? step(row, climbed) : ""));
            }
            if (row.ok() && row.isRung()) {
                climbed.add(row);
            }
        }
        Problem problem = rows.getFirst().problem();
        List<String> notes = new ArrayList<>(workers(rows).stream().toList());
        notes.addAll(Row.caveats(rows));
        if (rows.stream().anyMatch(row -> row.ok() && row.onGpu())) {
            notes.add("GPU speeds are for data that is already on the device.");
        }
        Axis axis = new Axis(problem.unit(), Scale.LOG10);
        return Panel.of(
                run, problem.toString(), "", new Bars(axis, List.of(problem.unit(), "step"), bars, null), notes);
    }

    /**
     * The rung that a step is measured from is the last on the same hardware, since MPI's rungs come after the GPU's but
     * build on the CPU's. Strassen and the tensor cores are side branches, on which no other kind of rung builds.
     */
    private static String step(Row row, List<Row> climbed) {
        if (climbed.isEmpty()) {
            return "";
        }
        List<Row> trunk = climbed.reversed().stream()
                .filter(below -> !below.isNormWise()
                        && (row.place().tensorCores() || !below.place().tensorCores()))
                .toList();
        Row base = trunk.stream()
                .filter(below -> below.onGpu() == row.onGpu())
                .findFirst()
                .orElse(trunk.isEmpty() ? climbed.getLast() : trunk.getFirst());
        return (row.speed().isWithinNoiseOf(base.speed()) ? "≈ " : "")
                + Text.factor(row.speed().value() / base.speed().value())
                + (base.equals(climbed.getLast()) ? "" : " of " + base.name());
    }

    private static Optional<String> workers(List<Row> rows) {
        List<Row> teams = rows.stream()
                .filter(row -> row.ok() && !row.label().equals(row.name()))
                .toList();
        return Run.groups(teams, Row::workers)
                .map(same -> same.stream()
                        .map(Row::name)
                        .collect(
                                Collectors.joining(", ", "On " + same.getFirst().workers() + ": ", ".")))
                .reduce((first, next) -> first + " " + next);
    }

    private static Bar bar(Row row, String step) {
        String idea = row.json()
                .find("chosen")
                .map(chosen -> "chose " + chosen.text())
                .orElse(row.json().get("idea").text());
        return new Bar(
                row.name(),
                idea,
                group(row),
                row.isYardstick(),
                row.ok() ? row.speed() : null,
                row.extrapolated(),
                row.ok() ? List.of(row.marked(Text.speed(row.speed().value())), step) : List.of(),
                row.tip());
    }

    private static String group(Row row) {
        if (!row.isRung()) {
            return row.isYardstick() ? "yardstick" : "chooser";
        }
        return switch (row.place().tier()) {
            case SEQUENTIAL -> "plain loops";
            case VECTOR -> "vectors";
            case MULTICORE -> "many cores";
            case GPU -> row.place().tensorCores() ? "tensor cores" : "GPU";
            case MULTI_GPU, MPI, MPI_GPU -> "distributed";
        };
    }
}
