package gradus.report.ep;

import static gradus.core.ep.EpVariant.WORKLOAD;
import static java.util.Objects.requireNonNull;

import gradus.harness.ep.bench.EpDetails;
import gradus.harness.results.Result;
import gradus.report.chart.Chart;
import gradus.report.chart.Figure.Panel;
import gradus.report.chart.Plot.Stack;
import gradus.report.chart.Plot.Stacks;
import gradus.report.text.Figures;
import gradus.report.text.Footnotes;
import gradus.report.text.Table;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/** A layer whose experts are networks: its time by step, and its rate of arithmetic. */
final class WholeLayer {

    private static final List<String> STEPS = List.of("dispatch", "experts", "combine");
    private static final String RATE = "TFLOP/s is the experts' arithmetic over the time of all three steps.";

    static final Chart CHART = new Chart(
            "ep-layer",
            "The whole layer by step",
            "Each bar is one layer, divided by where its time went. " + RATE,
            "gradus bench ep --expert swiglu --inner 256",
            Chart.byProblem(WORKLOAD, WholeLayer::hasNetwork, (run, rows) -> {
                Stacks plot =
                        new Stacks(STEPS, rows.stream().map(WholeLayer::stack).toList());
                return Stream.of(Panel.of(run, rows, "", plot, Footnotes.caveats(rows)));
            }));

    private WholeLayer() {}

    /** For the terminal. It has no rows unless the experts are networks. */
    static Table table(List<Result> rows) {
        List<List<String>> cells = new ArrayList<>();
        for (Result row : rows.stream().filter(WholeLayer::hasNetwork).toList()) {
            cells.add(new ArrayList<>(List.of(row.label())));
            steps(row).forEach(seconds -> cells.getLast().add(row.marked(Figures.seconds(seconds))));
            cells.getLast().addAll(List.of(row.marked(Figures.seconds(seconds(row))), rate(row)));
        }
        List<String> headings = List.of("variant", "dispatch", "experts", "combine", "layer", "TFLOP/s");
        return new Table("The whole layer", headings, cells, List.of(RATE));
    }

    private static Stack stack(Result row) {
        return new Stack(
                row.label(),
                row.marked(Figures.time(seconds(row))) + ", " + rate(row) + " TFLOP/s",
                steps(row).stream().map(step -> step / seconds(row)).toList(),
                steps(row).stream().map(Figures::time).toList());
    }

    private static boolean hasNetwork(Result row) {
        return row.ok() && EpDetails.of(row).layerSeconds() != null;
    }

    private static List<Double> steps(Result row) {
        EpDetails details = EpDetails.of(row);
        return List.of(
                details.dispatch().median(),
                details.expertSeconds(),
                details.combine().median());
    }

    private static double seconds(Result row) {
        return requireNonNull(EpDetails.of(row).layerSeconds());
    }

    private static String rate(Result row) {
        return row.marked(Figures.number(EpDetails.of(row).layerTflops()));
    }
}
