package gradus.report.chart;

import static java.util.Objects.requireNonNullElse;

import gradus.core.Deployment;
import gradus.core.Variant.Role;
import gradus.harness.matmul.bench.ScalingModel;
import gradus.harness.matmul.bench.ScalingModel.Prediction;
import gradus.harness.matmul.bench.SeededProduct;
import gradus.harness.results.Estimate;
import gradus.harness.results.Problem;
import gradus.harness.results.Result;
import gradus.report.data.Run;
import java.util.List;
import java.util.Optional;

/**
 * One variant on more and more workers, which are threads or ranks. In strong scaling they share one problem; in weak
 * scaling each has a share of the same size.
 */
record ScalingSeries(Run run, boolean weak, List<Result> rows) {

    /** Found from the sizes alone, so a sweep counts however it was asked for. */
    static List<ScalingSeries> of(String workload, Run run, boolean weak) {
        return Run.groups(run.timed(workload, row -> !row.is(Role.CHOOSER)), row -> List.of(name(row), size(row, weak)))
                .map(same -> same.stream().sorted(Result.BY_WORKERS).toList())
                .filter(same -> workers(same.getLast()) > workers(same.getFirst()))
                .map(same -> new ScalingSeries(run, weak, same))
                .toList();
    }

    static int workers(Result row) {
        return requireNonNullElse(row.ranks(), row.threads());
    }

    String name() {
        return name(first());
    }

    String kind() {
        return first().ranks() == null ? "threads" : "ranks";
    }

    /** Series with the same title share a chart. */
    String title() {
        return size(first(), weak) + (weak ? " for each of the " : " on ") + kind();
    }

    Result first() {
        return rows.getFirst();
    }

    /** Over the first run, which counts as its workers' worth. On GPUs from end to end, where the messages are. */
    Estimate speedup(Result row) {
        return rate(row).times(workers(first()) / rate(first()).median());
    }

    double speedup(Prediction model) {
        double modelled = problem(model).work() / model.modelSeconds();
        return modelled * workers(first()) / rate(first()).median();
    }

    /** For each core or GPU that the workers really had. */
    Estimate efficiency(Result row) {
        return rate(row).times(1 / rate(first()).median() / hardwareGrowth(row));
    }

    /**
     * The share of the time that would have to be serial to explain this speedup: by Amdahl's law (the Karp-Flatt
     * metric), or by Gustafson's for weak scaling. Empty where no hardware was added, and where no share from 0 to
     * 100% explains the speedup.
     */
    Optional<Double> serialFraction(Result row) {
        double p = hardwareGrowth(row), s = rate(row).over(rate(first()));
        return p <= 1 || anomaly(row).isPresent()
                ? Optional.empty()
                : Optional.of(weak ? (p - s) / (p - 1) : (p / s - 1) / (p - 1));
    }

    /** Why this row's speedup is outside what either law allows, which is from 1 to the growth of the hardware. */
    Optional<String> anomaly(Result row) {
        double p = hardwareGrowth(row), s = rate(row).over(rate(first()));
        if (p <= 1 || (s >= 1 && s <= p * (1 + 1e-9))) {
            return Optional.empty();
        }
        String what = s < 1 ? "got less done in a second than with " + workers(first()) : "scaled better than ideally";
        String cause = s < 1
                ? "Sharing out the work cost more than it saved."
                : "More cores bring more cache, or the first run was slowed by chance.";
        return Optional.of(
                "with " + workers(row) + " " + kind() + " it " + what + ", which no serial fraction explains. "
                        + (row.wasDisturbed() || first().wasDisturbed() ? "Other programs were busy." : cause));
    }

    /** Marks a figure that compares this row with the first. */
    String marked(Result row, String figure) {
        return row.isExtrapolated() ? row.marked(figure) : first().marked(figure);
    }

    boolean isCrowded() {
        return hardwareGrowth(rows.getLast()) < (double) workers(rows.getLast()) / workers(first());
    }

    /** The rank counts that the run's model of this series speaks of. */
    List<Prediction> predictions() {
        String sizes = first().problem().sizes();
        return run.stored().models().stream()
                .filter(model -> model.variant().equals(first().variant())
                        && model.scaling().equals(weak ? "weak" : "strong")
                        && model.threadsPerRank() == first().threads())
                .map(ScalingModel::predictions)
                .filter(all -> !all.isEmpty() && all.getFirst().ranks() == workers(first()))
                .filter(all -> problem(all.getFirst()).sizes().equals(sizes))
                .findFirst()
                .orElse(List.of());
    }

    private static Problem problem(Prediction model) {
        return new SeededProduct(model.m(), model.n(), model.k(), null);
    }

    private double hardwareGrowth(Result row) {
        return (double) hardware(row) / hardware(first());
    }

    private int hardware(Result row) {
        Deployment ranks = row.measurement().deployment();
        return ranks == null
                ? Math.min(row.threads(), run.stored().machine().cores())
                : Math.max(1, row.onGpu() ? ranks.gpus() : ranks.cores());
    }

    private static Estimate rate(Result row) {
        return row.endToEndSeconds().rate(row.problem().work());
    }

    private static String name(Result row) {
        return row.variant()
                + (row.ranks() != null && row.threads() > 1 ? " (" + row.threads() + " threads a rank)" : "");
    }

    private static String size(Result row, boolean weak) {
        return weak ? row.problem().titleOfShare(workers(row)) : row.problem().title();
    }
}
