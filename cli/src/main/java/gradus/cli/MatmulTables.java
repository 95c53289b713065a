package gradus.cli;

import gradus.cli.terminal.Table;
import gradus.core.matmul.Accuracy;
import gradus.core.matmul.Shape;
import gradus.harness.matmul.bench.MatmulResult;
import gradus.harness.matmul.bench.MatmulResult.Ratios;
import gradus.harness.matmul.bench.MatmulResult.Timing;
import gradus.report.text.Figures;
import gradus.report.text.Footnotes;
import java.util.List;
import java.util.stream.Stream;

/** Matmul results as one table for each size. */
final class MatmulTables {
    private static final List<String> HEADINGS =
            List.of("variant", "thr", "median", "+-", "GFLOP/s", "/naive", "/seq", "/vendor", "peak", "error");

    private MatmulTables() {}

    static List<Table> of(List<MatmulResult> results, List<MatmulResult> baselines) {
        List<MatmulResult> all =
                Stream.concat(results.stream(), baselines.stream()).toList();
        return all.stream()
                .map(MatmulResult::shape)
                .distinct()
                .flatMap(shape -> {
                    List<MatmulResult> ofShape = all.stream()
                            .filter(result -> result.shape().equals(shape))
                            .toList();
                    return Stream.concat(Stream.of(table(shape, ofShape)), RankTables.phases(shape, ofShape).stream());
                })
                .toList();
    }

    /** What a reader must know before trusting this result's figures. */
    static void addCaveats(MatmulResult result, Footnotes notes) {
        String name = result.variant();
        notes.add(name, result.reason() == null ? null : result.status() + ": " + result.reason());
        Timing timing = result.timing();
        if (timing != null) {
            notes.add(name, timing.extrapolated() ? "~ extrapolated from some of the rows, to save time." : null);
            notes.add(name, result.accuracy().equals(Accuracy.PER_CELL.toString()) ? null : Footnotes.NORM_WISE);
            notes.add(name, timing.fallback());
            notes.add(name, timing.warning());
            notes.add(name, timing.caveat());
        }
    }

    private static Table table(Shape shape, List<MatmulResult> results) {
        Footnotes notes = new Footnotes();
        for (MatmulResult result : results) {
            addCaveats(result, notes);
            Timing timing = result.timing();
            if (timing != null) {
                notes.add(result.variant(), timing.chosen() == null ? timing.detail() : "chose " + timing.chosen());
                if (timing.endToEndSeconds() != null) {
                    notes.add(
                            result.variant(),
                            Figures.seconds(timing.endToEndSeconds()) + " end to end"
                                    + (result.ranks() == null ? "" : " at " + RankTables.workers(result)));
                }
            }
        }
        return new Table(
                "matmul " + shape,
                HEADINGS,
                results.stream().map(MatmulTables::row).toList(),
                notes.lines());
    }

    private static List<String> row(MatmulResult result) {
        Timing timing = result.timing();
        Ratios ratios = result.ratios();
        if (timing == null || ratios == null) {
            return List.of(
                    result.variant(),
                    result.ranks() == null ? "" : RankTables.workers(result),
                    result.status().toString());
        }
        double spread =
                (timing.intervalSeconds().getLast() - timing.intervalSeconds().getFirst()) / 2;
        return List.of(
                result.variant(),
                RankTables.workers(result),
                (timing.extrapolated() ? "~" : "") + Figures.seconds(timing.medianSeconds()),
                Figures.percent(spread / timing.medianSeconds()),
                Figures.number(timing.gflops()),
                Figures.number(ratios.speedupOverNaive()),
                Figures.number(ratios.speedupOverSequential()),
                Figures.number(ratios.vendorRatio()),
                Figures.percent(ratios.shareOfPeak()),
                Figures.error(timing.error()));
    }
}
