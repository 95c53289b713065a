package gradus.cli;

import gradus.cli.terminal.Table;
import gradus.core.Words;
import gradus.core.ep.Ep;
import gradus.core.ep.EpOptions;
import gradus.core.ep.layer.Links;
import gradus.harness.ep.bench.EpLayer;
import gradus.harness.ep.bench.EpResult;
import gradus.harness.ep.bench.EpResult.Timing;
import gradus.report.text.Figures;
import gradus.report.text.Footnotes;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Ep results as one table for each token count. */
final class EpTables {
    private static final List<String> HEADINGS =
            List.of("variant", "thr", "dispatch", "+-", "p99", "/copy", "combine", "+-", "p99", "/copy");

    private EpTables() {}

    static List<Table> of(List<EpResult> results, EpOptions options) {
        return results.stream()
                .map(EpResult::layer)
                .distinct()
                .flatMap(layer -> tables(
                        layer,
                        options,
                        results.stream()
                                .filter(result -> result.layer().equals(layer))
                                .toList()))
                .toList();
    }

    private static Stream<Table> tables(EpLayer layer, EpOptions options, List<EpResult> results) {
        List<Map.Entry<String, Links>> links = results.stream()
                .flatMap(result -> Stream.ofNullable(result.links()).map(own -> Map.entry(result.variant(), own)))
                .toList();
        Table times = table(layer, options, results);
        return links.isEmpty()
                ? Stream.of(times)
                : Stream.of(times, LinkTable.of("Bytes sent: " + layer.sizes(), links));
    }

    private static @Nullable String besideAlltoallv(EpResult result, Timing timing) {
        return timing.dispatchAlltoallvRatio() == null || result.links() == null
                ? null
                : "dispatch has " + Figures.number(timing.dispatchAlltoallvRatio())
                        + " of the speed of alltoallv, and combine " + Figures.number(timing.combineAlltoallvRatio())
                        + ".";
    }

    /** What a reader must know before trusting this result's figures. */
    static void addCaveats(EpResult result, Footnotes notes) {
        notes.add(result.variant(), result.reason() == null ? null : result.status() + ": " + result.reason());
        Timing timing = result.timing();
        if (timing != null) {
            notes.add(
                    result.variant(),
                    timing.extrapolated() ? "~ extrapolated from some of the tokens, to save time." : null);
            notes.add(result.variant(), timing.warning());
        }
    }

    private static Table table(EpLayer layer, EpOptions options, List<EpResult> results) {
        Footnotes notes = new Footnotes();
        notes.add(
                "layer",
                options + ", routing: " + layer.routing() + ". Dispatch moves "
                        + Figures.gigabytes(layer.dispatchBytes()) + " and combine "
                        + Figures.gigabytes(layer.combineBytes()) + ".");
        for (EpResult result : results) {
            addCaveats(result, notes);
            if (result.timing() != null) {
                String subject = Ep.variant(result.variant()).rung().tier().onGpu()
                        ? result.variant()
                        : result.variant() + " on " + Words.count(result.threads(), "thread");
                notes.add(subject, result.timing().detail());
                notes.add(result.variant(), besideAlltoallv(result, result.timing()));
                notes.add(
                        result.variant(),
                        result.samples().size() < 100 ? "under 100 rounds, so p99 is the slowest." : null);
            }
        }
        return new Table(
                "ep " + layer.sizes(),
                HEADINGS,
                results.stream().map(EpTables::row).toList(),
                notes.lines());
    }

    private static List<String> row(EpResult result) {
        Timing timing = result.timing();
        if (timing == null) {
            return List.of(result.variant(), "", result.status().toString());
        }
        String mark = timing.extrapolated() ? "~" : "";
        return List.of(
                result.variant(),
                result.multiprocessors() == null ? Integer.toString(result.threads()) : result.multiprocessors() + "sm",
                mark + Figures.seconds(timing.dispatchSeconds()),
                spread(timing.dispatchIntervalSeconds(), timing.dispatchSeconds()),
                Figures.seconds(timing.dispatchP99Seconds()),
                Figures.number(timing.dispatchCopyRatio()),
                mark + Figures.seconds(timing.combineSeconds()),
                spread(timing.combineIntervalSeconds(), timing.combineSeconds()),
                Figures.seconds(timing.combineP99Seconds()),
                Figures.number(timing.combineCopyRatio()));
    }

    private static String spread(List<Double> interval, double median) {
        return Figures.percent((interval.getLast() - interval.getFirst()) / 2 / median);
    }
}
