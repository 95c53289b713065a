package gradus.cli;

import static gradus.core.matmul.DistributedJob.PHASES;

import gradus.cli.terminal.Table;
import gradus.core.Words;
import gradus.core.matmul.Shape;
import gradus.harness.matmul.bench.MatmulResult;
import gradus.harness.matmul.bench.MessageCost;
import gradus.harness.matmul.bench.ScalingModel;
import gradus.harness.matmul.bench.ScalingModel.Prediction;
import gradus.report.text.Figures;
import gradus.report.text.Footnotes;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Where the time of distributed runs went, and what the model makes of it. */
final class RankTables {
    private RankTables() {}

    /** Empty if none of the results is of a distributed run. */
    static Optional<Table> phases(Shape shape, List<MatmulResult> results) {
        List<List<String>> rows = new ArrayList<>();
        Footnotes notes = new Footnotes();
        for (MatmulResult result : results) {
            MatmulResult.Timing timing = result.timing();
            if (timing != null && result.deployment() != null) {
                List<String> row = new ArrayList<>(List.of(result.variant(), workers(result)));
                PHASES.forEach(phase -> row.add(seconds(timing.phases().getOrDefault(phase, 0.0))));
                rows.add(row);
                notes.add(result.variant(), timing.endToEndSeconds() == null ? null : "of a call from end to end.");
            }
        }
        List<String> headings =
                Stream.concat(Stream.of("variant", "thr"), PHASES.stream()).toList();
        String title = "phases of " + shape + " on the slowest rank (start-up is not in the median)";
        return rows.isEmpty() ? Optional.empty() : Optional.of(new Table(title, headings, rows, notes.lines()));
    }

    /** The same for one run, as a line. */
    static String phases(Map<String, Double> phases) {
        return phases.entrySet().stream()
                .map(phase -> phase.getKey() + " " + seconds(phase.getValue()))
                .collect(Collectors.joining(", ", "", ", on the slowest rank"));
    }

    /** Threads, or ranks times the threads of each, as in "4x2". */
    static String workers(MatmulResult result) {
        return (result.ranks() == null ? "" : result.ranks() + "x") + result.threads();
    }

    static Table model(ScalingModel model) {
        MessageCost network = model.network();
        return new Table(
                model.scaling() + " scaling of " + model.variant() + ", "
                        + Words.count(model.threadsPerRank(), "thread") + " a rank, and a model of it",
                List.of("ranks", "size", "measured", "efficiency", "model", "model error"),
                model.predictions().stream().map(RankTables::row).toList(),
                List.of(
                        "The model: " + Figures.number(model.gflopsPerRank()) + " GFLOP/s a rank, from the first row,"
                                + " plus " + Figures.seconds(network.latencySeconds()) + " a message and "
                                + Figures.number(network.bytesPerSecond() / 1e9) + " GB/s, from a ping-pong over "
                                + model.transport() + ".",
                        "~ is modelled, not measured: each rank gets hardware of its own, and a link as fast as the"
                                + " ping-pong's.",
                        "Efficiency is per core or GPU that the ranks really had."));
    }

    private static String seconds(double seconds) {
        return seconds == 0 ? "none" : Figures.seconds(seconds);
    }

    private static List<String> row(Prediction run) {
        Double measured = run.measuredSeconds(), error = run.error();
        String mark = measured == null ? "~" : "";
        return List.of(
                Integer.toString(run.ranks()),
                new Shape(run.m(), run.n(), run.k()).toString(),
                measured == null ? "-" : Figures.seconds(measured),
                mark + Figures.percent(run.efficiency()),
                "~" + Figures.seconds(run.modelSeconds()),
                error == null ? "-" : String.format(Locale.ROOT, "%+d%%", Math.round(100 * error)));
    }
}
