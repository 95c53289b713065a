package gradus.report.ep;

import gradus.core.ep.layer.Links;
import gradus.report.text.Figures;
import gradus.report.text.Footnotes;
import gradus.report.text.Table;
import java.util.List;
import java.util.Map;
import java.util.function.LongFunction;

/** The bytes on each kind of link, with two hops beside the flat path. */
public final class LinkTable {
    static final String ONE_HOP = "each host counts as a node. --ranks-per-node takes two hops.";

    private LinkTable() {}

    public static Table of(String title, List<Map.Entry<String, Links>> byVariant) {
        var table = new Table.Builder();
        Footnotes notes = new Footnotes();
        for (Map.Entry<String, Links> entry : byVariant) {
            String variant = entry.getKey();
            Links links = entry.getValue();
            if (links.ranksPerNode() == null) {
                notes.add(variant, ONE_HOP);
            } else {
                addRow(table, variant + ", two hops", links.linkBytes());
                notes.add(variant, comparison(network(links.linkBytes()), network(links.flatLinkBytes())));
            }
            addRow(table, variant + ", flat", links.flatLinkBytes());
        }
        return table.titled(title, notes.lines());
    }

    private static void addRow(Table.Builder table, String path, Links.Bytes sent) {
        LongFunction<String> brief = bytes -> Figures.bytes(bytes).replace("bytes", "B");
        table.row("path", path)
                .cell("dispatch: network", brief.apply(sent.dispatchNetwork()))
                .cell("in nodes", brief.apply(sent.dispatchNode()))
                .cell("combine: network", brief.apply(sent.combineNetwork()))
                .cell("in nodes", brief.apply(sent.combineNode()));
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
