package gradus.cli.ep;

import gradus.cli.simulate.SimulateOption;
import gradus.cli.terminal.Terminal;
import gradus.core.ep.EpOptions;
import gradus.core.ep.EpOptions.Mode;
import gradus.core.ep.Expert;
import gradus.harness.ep.bench.Balance;
import gradus.harness.ep.bench.CheckedLayer;
import gradus.harness.ep.bench.EpLayer;
import gradus.report.ep.LinkTable;
import gradus.report.text.Figures;
import java.nio.file.Path;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Prints what {@code gradus ep} found. */
record EpReport(CheckedLayer result, EpOptions options, Terminal terminal) {
    private static final int MOST_NAMED = 4;

    void print(@Nullable Path out, SimulateOption simulate) {
        EpLayer layer = result.layer();
        terminal.labelled("layer", layer.sizes() + " experts; routing: " + layer.routing());
        terminal.labelled("variant", result.variant() + ": " + options);
        printLoad("experts", result.tokensPerExpert(), "tokens each", result.expertImbalance());
        Balance balance = result.balance();
        if (balance != null) {
            terminal.line("");
            terminal.labelled("balance", layer.spareExperts() + " spare experts" + replicated(balance));
            String unit = "pairs of token and expert on each rank";
            printLoad("before", balance.loadBefore(), unit, balance.imbalanceBefore());
            printLoad("after", balance.loadAfter(), unit, balance.imbalanceAfter());
        }
        if (balance == null || options.mode() == Mode.NORMAL) { // Otherwise the rows are those pairs.
            printLoad("ranks", result.rowsPerRank(), "rows each", result.rankImbalance());
        }
        terminal.line("");
        terminal.labelled("saved", savings());
        if (!simulate.isOn()) {
            terminal.labelled("dispatch", moved(layer.dispatchBytes(), result.dispatchSeconds()));
            terminal.labelled("compute", Figures.seconds(result.expertSeconds()) + " in the experts");
            terminal.labelled("combine", moved(layer.combineBytes(), result.combineSeconds()));
            if (result.layerSeconds() != null) {
                String rate = Figures.number(result.layerTflops()) + " TFLOP/s";
                terminal.labelled("in all", Figures.seconds(result.layerSeconds()) + ": " + rate);
            }
        }
        if (result.links() != null) {
            terminal.print(LinkTable.of("Bytes sent", List.of(Map.entry(result.variant(), result.links()))));
            terminal.line("");
        }
        terminal.verdict(verdict(), result.doubts());
        if (out != null) {
            terminal.labelled("wrote", out.resolve("rank0") + (layer.ranks() > 1 ? " and on" : ""));
        }
        terminal.notes(result.notes(), result.doubts());
        simulate.finish(result, terminal);
    }

    private void printLoad(String label, List<Long> counts, String unit, double imbalance) {
        String range = String.format(Locale.ROOT, "%,d to %,d ", Collections.min(counts), Collections.max(counts));
        terminal.line("");
        terminal.labelled(
                label, range + unit + "; imbalance " + Figures.number(imbalance) + " (the most over the mean)");
        new LoadChart(counts, Terminal.LABEL_WIDTH).print(terminal);
    }

    /** Names the experts with the most replicas. */
    private static String replicated(Balance balance) {
        List<String> experts = balance.logicalExperts().stream()
                .collect(Collectors.groupingBy(Function.identity(), TreeMap::new, Collectors.counting()))
                .entrySet()
                .stream()
                .filter(copies -> copies.getValue() > 1)
                .sorted(Map.Entry.<Integer, Long>comparingByValue().reversed())
                .map(copies -> copies.getKey() + " (" + copies.getValue() + " copies)")
                .toList();
        String named = String.join(", ", experts.subList(0, Math.min(MOST_NAMED, experts.size())));
        String rest = experts.size() > MOST_NAMED ? " and " + (experts.size() - MOST_NAMED) + " more" : "";
        return experts.isEmpty() ? ", so the experts only change places" : " replicate " + named + rest;
    }

    private String savings() {
        long pairs = result.pairs(), trips = result.trips();
        String share = Figures.percent(pairs == 0 ? 0 : 1 - (double) trips / pairs);
        String all = String.format(Locale.ROOT, "%,d pairs of token and expert", pairs);
        return options.mode() == Mode.NORMAL
                ? share + " of the rows (" + Figures.bytes(result.deduplicationSavesBytes())
                        + " there and back) by de-duplication: " + all
                        + String.format(Locale.ROOT, " travel as %,d", trips)
                : "nothing: this mode sends all " + all + ". De-duplication would save " + share;
    }

    private String moved(long bytes, double seconds) {
        return Figures.seconds(seconds) + " to read and write " + Figures.bytes(bytes) + ": "
                + Figures.number(bytes / seconds / 1e9) + " GB/s (median of " + result.rounds() + ")";
    }

    private String verdict() {
        boolean network = options.expert() instanceof Expert.Network;
        boolean twoHops = result.links() != null && result.links().ranksPerNode() != null;
        String how = network || options.logFmt() || twoHops ? "within tolerance of" : "bit for bit against";
        String sample = "; " + Figures.number(100 * result.fullyCheckedShare()) + "% of the tokens in full"
                + (network ? "" : ", the rest in 128 channels each");
        return how + " a dense computation" + (result.fullyCheckedShare() < 1 ? sample : "");
    }
}
