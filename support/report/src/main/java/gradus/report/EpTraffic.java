package gradus.report;

import gradus.core.Words;
import gradus.core.Workload;
import gradus.report.Figure.Panel;
import gradus.report.Plot.Axis;
import gradus.report.Plot.Bar;
import gradus.report.Plot.Bars;
import gradus.report.Plot.Columns;
import gradus.report.Plot.Heatmap;
import gradus.report.Plot.Scale;
import gradus.report.text.Figures;
import gradus.report.text.Footnotes;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.stream.Gatherers;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Where a layer's rows go: between which ranks, to which experts, and over which links. */
final class EpTraffic {
    private static final String SKEWED = "gradus bench ep --ranks 8 --routing zipf";

    /** Narrower columns would be under a pixel. */
    private static final int MOST_COLUMNS = 512;

    private EpTraffic() {}

    static Figure load(List<Run> runs) {
        return new Figure(
                "ep-load",
                "Traffic and expert load",
                "In the map, a dark column is a rank that everybody sends to. The experts beside it show why: the"
                        + " busiest sets the pace of the whole layer.",
                SKEWED,
                Figure.panels(
                        runs,
                        run -> run.json().list("loads").stream()
                                .flatMap(load -> Stream.of(map(run, load), experts(run, load)))));
    }

    private static Panel map(Run run, Fields load) {
        Fields matrix = load.get("rowsBetweenRanks");
        int ranks = load.get("ranks").count(), each = load.get("ranksPerCell").count();
        List<List<Double>> cells =
                matrix.elements().stream().map(EpTraffic::numbers).toList();
        int side = Math.ceilDiv(ranks, each);
        matrix.require(
                cells.size() == side && cells.stream().allMatch(row -> row.size() == side),
                side + " rows of " + side + " counts");
        String note = each > 1 ? "A cell adds up " + each + " ranks each way." : "The diagonal stays on its rank.";
        return Panel.of(
                run, choice(load), "Rows from rank to rank", new Heatmap(spans(ranks, each), cells), List.of(note));
    }

    private static Panel experts(Run run, Fields load) {
        List<Double> tokens = numbers(load.get("tokensPerExpert"));
        int experts = load.get("experts").count(), each = Math.ceilDiv(experts, MOST_COLUMNS);
        load.get("tokensPerExpert").require(tokens.size() == experts, experts + " counts");
        List<Double> columns = tokens.stream()
                .gather(Gatherers.windowFixed(each))
                .map(Collections::max)
                .toList();
        double mean = tokens.stream().mapToDouble(Double::doubleValue).sum() / experts;
        int perRank = experts / load.get("ranks").count();
        boolean banded = perRank > 0 && perRank % each == 0;
        String note = (mean > 0
                        ? "The busiest expert has " + Text.factor(Collections.max(tokens) / mean) + " the mean. "
                        : "")
                + (each > 1 ? "A column is the busiest of " + each + " experts. " : "")
                + (banded ? "The shade changes with the rank that holds them." : "");
        Columns plot = new Columns(spans(experts, each), columns, banded ? perRank / each : columns.size(), mean);
        return Panel.of(run, choice(load), "Tokens for each expert", plot, List.of(note.strip()));
    }

    static Figure links(List<Run> runs) {
        return new Figure(
                "ep-links",
                "Bytes by kind of link",
                "Shorter network bars are better. With two hops a token crosses the network once for each node that"
                        + " wants it, and the faster links inside the nodes carry the rest.",
                "gradus bench ep --variants mpi --ranks 8 --ranks-per-node 4",
                Figure.panels(
                        runs,
                        run -> Run.groups(
                                        run.timed(Workload.EP).stream()
                                                .filter(row -> row.json().has("linkBytes"))
                                                .toList(),
                                        Row::problem)
                                .map(rows -> links(run, Run.widest(rows)))));
    }

    private static Panel links(Run run, List<Row> rows) {
        List<Bar> bars = new ArrayList<>();
        Footnotes notes = new Footnotes();
        for (Row row : rows) {
            bars.addAll(links(row.name() + ", flat", row.json().get("flatLinkBytes")));
            if (row.json().has("ranksPerNode")) {
                bars.addAll(links(row.name() + ", two hops", row.json().get("linkBytes")));
                notes.add(
                        row.name(),
                        "nodes of " + Words.count(row.json().get("ranksPerNode").count(), "rank") + ".");
            } else {
                notes.add(row.name(), "each host counts as a node. --ranks-per-node takes two hops.");
            }
        }
        Bars plot = new Bars(new Axis("MB sent in one round", Scale.LINEAR), List.of("sent"), bars, null);
        return Panel.of(run, rows.getFirst().problem().toString(), "", plot, notes.lines());
    }

    private static List<Bar> links(String path, Fields sent) {
        return List.of(link(path, "network", sent, "Network"), link("", "inside nodes", sent, "Node"));
    }

    private static Bar link(String name, String kind, Fields sent, String key) {
        double there = sent.get("dispatch" + key).number(),
                back = sent.get("combine" + key).number();
        List<String> tip = List.of(
                kind, "dispatch " + Figures.bytes(Math.round(there)), "combine " + Figures.bytes(Math.round(back)));
        return new Bar(
                name,
                kind,
                kind,
                false,
                Estimate.exactly((there + back) / 1e6),
                false,
                List.of(Figures.bytes(Math.round(there + back))),
                tip);
    }

    private static String choice(Fields load) {
        return Problem.of(Workload.EP, load).toString();
    }

    private static List<Double> numbers(Fields list) {
        return list.elements().stream().map(Fields::number).toList();
    }

    /** Names for the numbers below {@code count}, so many at a time: "0", "1" or "0–3", "4–7". */
    private static List<String> spans(int count, int each) {
        return IntStream.range(0, Math.ceilDiv(count, each))
                .mapToObj(i -> i * each + (each == 1 ? "" : "–" + (Math.min((i + 1) * each, count) - 1)))
                .toList();
    }
}
