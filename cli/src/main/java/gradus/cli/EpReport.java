package gradus.cli;

import com.fasterxml.jackson.annotation.JsonUnwrapped;
import gradus.cli.terminal.Terminal;
import gradus.cli.terminal.Terminal.Style;
import gradus.core.ep.EpOptions;
import gradus.core.ep.EpOptions.Mode;
import gradus.core.ep.Expert;
import gradus.core.ep.RoutingLoad;
import gradus.core.ep.RowFormat;
import gradus.core.ep.layer.Links;
import gradus.harness.ep.bench.EpLayer;
import gradus.harness.ep.bench.Round;
import gradus.report.text.Figures;
import java.nio.file.Path;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;

/** What {@code gradus ep} found: the object that --json prints, and the same for people. */
record EpReport(
        String variant,
        @JsonUnwrapped EpLayer layer,
        boolean verified,
        double fullyCheckedShare,
        int rounds,
        double dispatchSeconds,
        double expertSeconds,
        double combineSeconds,
        List<Long> tokensPerExpert,
        double expertImbalance,
        List<Long> rowsPerRank,
        double rankImbalance,
        long pairs,
        long trips,
        long deduplicationSavesBytes,
        @JsonUnwrapped @Nullable Links links,
        List<String> notes) {
    private static final int LABEL_WIDTH = 10;

    static EpReport of(
            String variant,
            EpLayer layer,
            RoutingLoad traffic,
            EpOptions options,
            List<Round> rounds,
            @Nullable Links links,
            double fullyCheckedShare,
            List<String> notes) {
        Round median = Round.median(rounds);
        List<Long> experts = LongStream.of(traffic.tokensPerExpert()).boxed().toList();
        List<Long> ranks =
                LongStream.of(traffic.rowsPerRank(options.mode())).boxed().toList();
        long pairs = traffic.rows(Mode.LOW_LATENCY), trips = traffic.rows(Mode.NORMAL);
        long thereAndBack = options.format().rowBytes(layer.hidden()) + RowFormat.BF16.rowBytes(layer.hidden());
        return new EpReport(
                variant,
                layer,
                true,
                fullyCheckedShare,
                rounds.size(),
                median.dispatch(),
                median.experts(),
                median.combine(),
                experts,
                imbalance(experts),
                ranks,
                imbalance(ranks),
                pairs,
                trips,
                (pairs - traffic.rows(options.mode())) * thereAndBack,
                links,
                notes);
    }

    void print(EpOptions options, @Nullable Path out, Terminal terminal) {
        terminal.labelled("layer", LABEL_WIDTH, layer.sizes() + " experts; routing: " + layer.routing());
        terminal.labelled("variant", LABEL_WIDTH, variant + ": " + options);
        printLoad("experts", tokensPerExpert, "tokens", terminal);
        printLoad("ranks", rowsPerRank, "rows", terminal);
        terminal.line("");
        terminal.labelled("saved", LABEL_WIDTH, savings(options));
        terminal.labelled("dispatch", LABEL_WIDTH, moved(layer.dispatchBytes(), dispatchSeconds));
        terminal.labelled("compute", LABEL_WIDTH, Figures.seconds(expertSeconds) + " in the experts");
        terminal.labelled("combine", LABEL_WIDTH, moved(layer.combineBytes(), combineSeconds));
        if (links != null) {
            LinkTable.of("Bytes sent", List.of(Map.entry(variant, links))).print(terminal);
            terminal.line("");
        }
        terminal.labelled(terminal.styled(Style.GOOD, "verified"), LABEL_WIDTH, verdict(options));
        if (out != null) {
            terminal.labelled("wrote", LABEL_WIDTH, out.resolve("rank0") + (layer.ranks() > 1 ? " and on" : ""));
        }
        notes.forEach(note -> terminal.labelled("note", LABEL_WIDTH, note));
        terminal.result(this);
    }

    private static void printLoad(String label, List<Long> counts, String unit, Terminal terminal) {
        terminal.line("");
        terminal.labelled(
                label,
                LABEL_WIDTH,
                String.format(
                        Locale.ROOT,
                        "%,d to %,d %s each; imbalance %.2f (the most over the mean)",
                        Collections.min(counts),
                        Collections.max(counts),
                        unit,
                        imbalance(counts)));
        new LoadChart(counts, LABEL_WIDTH).print(terminal);
    }

    private String savings(EpOptions options) {
        String share = Figures.percent(pairs == 0 ? 0 : 1 - (double) trips / pairs);
        return options.mode() == Mode.NORMAL
                ? String.format(
                        Locale.ROOT,
                        "%s of the rows (%s there and back) by de-duplication: %,d pairs of token and expert"
                                + " travel as %,d",
                        share,
                        Figures.bytes(deduplicationSavesBytes),
                        pairs,
                        trips)
                : String.format(
                        Locale.ROOT,
                        "nothing: this mode sends all %,d pairs of token and expert. De-duplication would save %s",
                        pairs,
                        share);
    }

    private String moved(long bytes, double seconds) {
        return Figures.seconds(seconds) + " to read and write " + Figures.bytes(bytes) + ": "
                + Figures.number(bytes / seconds / 1e9) + " GB/s (median of " + rounds + ")";
    }

    private String verdict(EpOptions options) {
        boolean network = options.expert() instanceof Expert.Ffn;
        boolean twoHops = links != null && links.ranksPerNode() != null;
        String how = network || options.logFmt() || twoHops ? "within tolerance of" : "bit for bit against";
        String sample = "; " + Figures.number(100 * fullyCheckedShare) + "% of the tokens in full"
                + (network ? "" : ", the rest in 128 channels each");
        return how + " a dense computation" + (fullyCheckedShare < 1 ? sample : "");
    }

    private static double imbalance(List<Long> counts) {
        double mean = counts.stream().mapToLong(Long::longValue).average().orElseThrow();
        return mean == 0 ? 1 : Collections.max(counts) / mean;
    }
}
