package gradus.report.ep;

import static java.util.Objects.requireNonNull;

import gradus.core.Words;
import gradus.core.ep.EpVariant;
import gradus.core.ep.layer.Links;
import gradus.harness.ep.bench.EpDetails;
import gradus.harness.ep.bench.EpLoad;
import gradus.harness.results.Estimate;
import gradus.harness.results.Result;
import gradus.report.chart.Chart;
import gradus.report.chart.Figure.Panel;
import gradus.report.chart.Plot.Axis;
import gradus.report.chart.Plot.Bar;
import gradus.report.chart.Plot.Bars;
import gradus.report.chart.Plot.Columns;
import gradus.report.chart.Plot.Heatmap;
import gradus.report.chart.Plot.Scale;
import gradus.report.data.Run;
import gradus.report.text.Figures;
import gradus.report.text.Footnotes;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.stream.Gatherers;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Where a layer's rows go: between which ranks, to which experts, and over which links. */
final class EpTrafficCharts {
    /** Narrower columns would be under a pixel. */
    private static final int MOST_COLUMNS = 512;

    static final Chart LOAD = new Chart(
            "ep-load",
            "Traffic and expert load",
            "In the map, a dark column is a rank that everybody sends to. The experts beside it show why: the"
                    + " busiest sets the pace of the whole layer.",
            "gradus bench ep --ranks 8 --routing zipf",
            run -> run.stored().loads().stream().flatMap(load -> Stream.of(map(run, load), experts(run, load))));

    static final Chart LINKS = new Chart(
            "ep-links",
            "Bytes by kind of link",
            "Shorter network bars are better. With two hops a token crosses the network once for each node that"
                    + " wants it, and the faster links inside the nodes carry the rest.",
            "gradus bench ep --variants mpi --ranks 8 --ranks-per-node 4",
            Chart.byProblem(EpVariant.WORKLOAD, row -> EpDetails.of(row).links() != null, EpTrafficCharts::links));

    private EpTrafficCharts() {}

    private static Panel map(Run run, EpLoad load) {
        int each = load.ranksPerCell();
        String note = each > 1 ? "A cell adds up " + each + " ranks each way." : "The diagonal stays on its rank.";
        Heatmap plot = new Heatmap(spans(load.layer().ranks(), each), load.rowsBetweenRanks());
        return Panel.of(run, load.layer().title(), "Rows from rank to rank", plot, new Footnotes().add(note));
    }

    private static Panel experts(Run run, EpLoad load) {
        List<Long> tokens = load.tokensPerExpert();
        int experts = tokens.size(),
                each = Math.ceilDiv(experts, MOST_COLUMNS),
                perRank = experts / load.layer().ranks();
        List<Long> columns = tokens.stream()
                .gather(Gatherers.windowFixed(each))
                .map(Collections::max)
                .toList();
        double mean = tokens.stream().mapToLong(Long::longValue).average().orElseThrow();
        boolean banded = load.balance() == null && perRank > 0 && perRank % each == 0;
        String busiest = mean > 0 ? Figures.factor(Collections.max(tokens) / mean) : null;
        Footnotes notes = new Footnotes()
                .add(busiest == null ? null : "The busiest expert has " + busiest + " the mean.")
                .add(each > 1 ? "A column is the busiest of " + each + " experts." : null)
                .add(banded ? "The shade changes with the rank that holds them." : null);
        Columns plot = new Columns(spans(experts, each), columns, banded ? perRank / each : columns.size(), mean);
        return Panel.of(run, load.layer().title(), "Tokens for each expert", plot, notes);
    }

    private static Stream<Panel> links(Run run, List<Result> rows) {
        List<Bar> bars = new ArrayList<>();
        Footnotes notes = new Footnotes();
        for (Result row : rows) {
            Links links = requireNonNull(EpDetails.of(row).links());
            bars.addAll(bars(row.variant() + ", flat", links.flatLinkBytes()));
            if (links.ranksPerNode() != null) {
                bars.addAll(bars(row.variant() + ", two hops", links.linkBytes()));
                notes.add(row.variant(), "nodes of " + Words.count(links.ranksPerNode(), "rank") + ".");
            } else {
                notes.add(row.variant(), LinkTable.ONE_HOP);
            }
        }
        Bars plot = new Bars(new Axis("MB sent in one round", Scale.LINEAR), List.of("sent"), bars, null);
        return Stream.of(Panel.of(run, rows, "", plot, notes));
    }

    private static List<Bar> bars(String path, Links.Bytes sent) {
        return List.of(
                bar(path, "network", sent.dispatchNetwork(), sent.combineNetwork()),
                bar("", "inside nodes", sent.dispatchNode(), sent.combineNode()));
    }

    private static Bar bar(String name, String kind, long there, long back) {
        List<String> cells = List.of(Figures.bytes(there + back));
        List<String> tip = List.of(
                kind + " " + cells.getFirst(), "dispatch " + Figures.bytes(there), "combine " + Figures.bytes(back));
        return new Bar(name, kind, kind, Estimate.exactly((there + back) / 1e6), false, cells, tip);
    }

    /** Names for the numbers below {@code count}, so many at a time: "0", "1" or "0–3", "4–7". */
    private static List<String> spans(int count, int each) {
        return IntStream.range(0, Math.ceilDiv(count, each))
                .mapToObj(i -> i * each + (each == 1 ? "" : "–" + (Math.min((i + 1) * each, count) - 1)))
                .toList();
    }
}
