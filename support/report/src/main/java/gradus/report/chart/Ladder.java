package gradus.report.chart;

import gradus.core.Variant.Role;
import gradus.core.Words;
import gradus.harness.bench.Workload;
import gradus.harness.results.Result;
import gradus.harness.results.Status;
import gradus.harness.results.VariantFacts;
import gradus.report.chart.Figure.Panel;
import gradus.report.chart.Plot.Axis;
import gradus.report.chart.Plot.Bar;
import gradus.report.chart.Plot.Bars;
import gradus.report.chart.Plot.Scale;
import gradus.report.data.Run;
import gradus.report.text.Figures;
import gradus.report.text.Footnotes;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Each rung with its idea, its speed and the factor that it bought. */
public final class Ladder {
    private Ladder() {}

    public static Chart of(String workload) {
        return new Chart(
                workload + "-ladder",
                "The ladder: " + Workload.named(workload).facts().title().toLowerCase(Locale.ROOT),
                "Each rung adds one idea, and its step is its speed over the rung before it. Whiskers are 95% intervals,"
                        + " and ≈ marks a step within the noise. Where rungs were left out, a factor is that of several steps together.",
                "gradus bench " + workload,
                run -> Run.groups(Run.widest(run.rows(workload)), Result::problem)
                        .filter(rows -> rows.getFirst().problem().work() > 0)
                        .filter(rows -> rows.stream().anyMatch(row -> row.status() != Status.SKIPPED))
                        .map(rows -> panel(run, rows)));
    }

    private static Panel panel(Run run, List<Result> rows) {
        List<Bar> bars = new ArrayList<>();
        List<Result> climbed = new ArrayList<>();
        Footnotes notes = Footnotes.caveats(rows);
        for (Result row : rows) {
            boolean climbs = row.ok() && row.is(Role.RUNG);
            if (row.status() != Status.SKIPPED) {
                String chosen = row.ok() ? row.measurement().remarks().chosen() : null;
                String step = climbs && !climbed.isEmpty() ? step(run, row, climbed, notes) : "";
                bars.add(Bar.speed(
                        row, row.variant(), chosen == null ? row.idea() : "chose " + chosen, group(row), step));
            }
            if (climbs) {
                climbed.add(row);
            }
        }
        List<Result> parallel = rows.stream()
                .filter(row -> row.ok() && !row.label().equals(row.variant()))
                .toList();
        for (List<Result> same : Run.groups(parallel, Result::workers).toList()) {
            String names = same.stream().map(Result::variant).collect(Collectors.joining(", "));
            notes.add("On " + same.getFirst().workers() + ": " + names + ".");
        }
        if (rows.stream().anyMatch(row -> row.ok() && row.onGpu())) {
            notes.add("GPU speeds are for data that is already on the device.");
        }
        String unit = rows.getFirst().problem().unit();
        return Panel.of(run, rows, "", new Bars(new Axis(unit, Scale.LOG10), List.of(unit, "step"), bars, null), notes);
    }

    /**
     * The rung that a step is measured from is the last on the same hardware, since MPI's rungs come after the GPU's but
     * build on the CPU's. Strassen and the tensor cores are side branches, on which no other kind of rung builds.
     */
    private static String step(Run run, Result row, List<Result> climbed, Footnotes notes) {
        List<Result> trunk = climbed.reversed().stream()
                .filter(below -> !below.isNormWise()
                        && (row.facts().tensorCores() || !below.facts().tensorCores()))
                .toList();
        Result base = trunk.stream()
                .filter(below -> below.onGpu() == row.onGpu())
                .findFirst()
                .orElse(trunk.isEmpty() ? climbed.getLast() : trunk.getFirst());
        List<String> leftOut = between(run, base, row)
                .filter(name ->
                        climbed.stream().noneMatch(below -> below.variant().equals(name)))
                .toList();
        if (!leftOut.isEmpty()) {
            notes.add(
                    row.variant(),
                    "its factor is not that of its own idea alone. It includes " + String.join(", ", leftOut)
                            + ", which " + (leftOut.size() == 1 ? "was" : "were") + " not timed.");
        }
        return (row.speed().isWithinNoiseOf(base.speed()) ? "≈ " : "")
                + (row.isExtrapolated() || base.isExtrapolated() ? "~" : "")
                + Figures.factor(row.speed().over(base.speed()))
                + (base.equals(climbed.getLast()) ? "" : " of " + base.variant())
                + (leftOut.isEmpty() ? "" : " in " + (leftOut.size() + 1) + " steps");
    }

    /** The rungs between these two that the upper one builds on: by today's ladder, or by the file's if that has others. */
    private static Stream<String> between(Run run, Result base, Result row) {
        Workload workload = Workload.named(row.workload());
        List<VariantFacts> installed = workload.variants().stream()
                .filter(variant ->
                        variant.name().equals(row.variant()) || !"norm-wise".equals(workload.accuracy(variant)))
                .map(VariantFacts::of)
                .toList();
        List<VariantFacts> ladder = installed.containsAll(List.of(base.facts(), row.facts()))
                ? installed
                : run.stored().variants();
        return ladder.stream()
                .limit(ladder.indexOf(row.facts()))
                .skip(ladder.indexOf(base.facts()) + 1L)
                .filter(rung -> rung.workload().equals(row.workload()) && rung.role() == Role.RUNG)
                .filter(rung ->
                        rung.tier().onGpu() == row.onGpu() && (row.facts().tensorCores() || !rung.tensorCores()))
                .map(VariantFacts::name);
    }

    static String group(Result row) {
        if (!row.is(Role.RUNG)) {
            return Words.of(row.facts().role());
        }
        return switch (row.facts().tier()) {
            case SEQUENTIAL -> "plain loops";
            case VECTOR -> "vectors";
            case MULTICORE -> "many cores";
            case GPU -> row.facts().tensorCores() ? "tensor cores" : "GPU";
            case MULTI_GPU, MPI, MPI_GPU -> "distributed";
        };
    }
}
