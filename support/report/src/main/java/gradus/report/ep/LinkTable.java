package gradus.report.ep;

import gradus.core.ep.layer.Links;
import gradus.report.text.Figures;
import gradus.report.text.Footnotes;
import gradus.report.text.Table;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.LongStream;

/** The bytes on each kind of link, with two hops beside the flat path. */
public final class LinkTable {
    static final String ONE_HOP = "each host counts as a node. --ranks-per-node takes two hops.";
    private static final List<String> HEADINGS =
            List.of("path", "dispatch: network", "in nodes", "combine: network", "in nodes");

    private LinkTable() {}

    public static Table of(String title, List<Map.Entry<String, Links>> byVariant) {
        List<List<String>> rows = new ArrayList<>();
        Footnotes notes = new Footnotes();
        for (Map.Entry<String, Links> entry : byVariant) {
            String variant = entry.getKey();
            Links links = entry.getValue();
            if (links.ranksPerNode() == null) {
                notes.add(variant, ONE_HOP);
            } else {
                rows.add(row(variant + ", two hops", links.linkBytes()));
                notes.add(variant, comparison(network(links.linkBytes()), network(links.flatLinkBytes())));
            }
            rows.add(row(variant + ", flat", links.flatLinkBytes()));
        }
        return new Table(title, HEADINGS, rows, notes.lines());
    }

    private static List<String> row(String path, Links.Bytes sent) {
        List<String> row = new ArrayList<>(List.of(path));
        LongStream.of(sent.dispatchNetwork(), sent.dispatchNode(), sent.combineNetwork(), sent.combineNode())
                .forEach(bytes -> row.add(Figures.bytes(bytes).replace("bytes", "B")));
        return row;
    }

    private static String comparison(long twoHops, long flat) {
        return flat == 0
                ? "there is one node, and so no network."
                : "two hops put " + Figures.percent((double) twoHops / flat)
                        + " of the flat path's bytes on the network.";
    }

    private static long network(Links.Bytes sent) {
        return sent.dispatchNetwork() + sent.combineNetwork();
    }
}
