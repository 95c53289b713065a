package gradus.report;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;
import static org.assertj.core.api.Assertions.within;

import gradus.harness.results.Estimate;
import gradus.report.chart.Figure;
import gradus.report.chart.Figure.Panel;
import gradus.report.chart.Plot;
import gradus.report.chart.Plot.Bar;
import gradus.report.chart.Plot.Bars;
import gradus.report.chart.Plot.Dot;
import gradus.report.chart.Plot.Lines;
import gradus.report.chart.RunComparison.Difference;
import gradus.report.chart.WorkloadView;
import gradus.report.data.ResultsReader;
import gradus.report.data.Run;
import gradus.report.text.Table;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The figures that the page is given, against ones worked out by hand. */
class ReportTest {
    @TempDir
    Path folder;

    @Test
    void theLadderGivesEachRungItsIdeaAndItsFactor() {
        Panel panel = panels("matmul-ladder", Invented.everything()).get(1);
        assertThat(((Bars) panel.plot()).bars())
                .extracting(Bar::name, Bar::note, Bar::cells)
                .containsExactly(
                        tuple("naive", "the idea of naive", List.of("~1.00", "")),
                        tuple("simd", "the idea of simd", List.of()),
                        tuple("threads", "the idea of threads", List.of("125", "~×125 in 5 steps")),
                        tuple("cuda", "the idea of cuda", List.of("20,000", "×160")),
                        tuple("cuda-tensor", "the idea of cuda-tensor", List.of("100,000", "×5.00")),
                        tuple("openblas", "the idea of openblas", List.of("200", "")));
        assertThat(panel.notes())
                .contains("simd: failed: wrong result", "mpi: skipped: no MPI")
                .anyMatch(note -> note.startsWith("threads: its factor is not")
                        && note.contains("reordered, blocked, simd, simd-packed"));
    }

    @Test
    void aStepSkipsSideBranchesAndOtherHardware() {
        Invented file = new Invented();
        file.product("threads", 1000, 4, 1);
        file.product("forkjoin", 1000, 4, 0.97);
        file.product("strassen", 1000, 4, 0.5).put("accuracy", "norm-wise");
        file.onGpu("cuda", 1000, 0.097, 1);
        file.onGpu("cuda-tensor", 1000, 0.01, 1);
        file.onGpu("multi-gpu", 1000, 0.0485, 1);
        file.product("mpi", 1000, 4, 1.94);
        assertThat(((Bars) panels("matmul-ladder", file).getFirst().plot()).bars())
                .extracting(bar -> bar.cells().getLast())
                .containsExactly(
                        "", "≈ ×1.03", "×1.94", "×10.0 of forkjoin", "×9.70", "×2.00 of cuda", "×0.50 of forkjoin");
    }

    @Test
    void scalingHasSpeedupEfficiencyAndTheSerialFraction() {
        // By Amdahl, 0.2 + 0.8 / 4 = 1 / 2.5. By Gustafson, 2 - 0.4 * (2 - 1) = 1.6.
        assertThat(lastRow("matmul-strong", Invented.everything())).endsWith("2.50", "62.5", "20.0");
        assertThat(lastRow("matmul-weak", Invented.everything())).endsWith("1.60", "80.0", "40.0");
    }

    @ParameterizedTest
    @CsvSource({"6, got less done in a second than with 1", "0.2, scaled better than ideally"})
    void aSpeedupThatNoSerialFractionExplainsGetsItsCauseInstead(double seconds, String anomaly) {
        Invented file = new Invented();
        file.product("threads", 1000, 1, 1);
        file.product("threads", 1000, 2, seconds).put("busyCores", 3.5);

        assertThat(panels("matmul-strong", file))
                .allSatisfy(panel -> assertThat(panel.notes())
                        .anyMatch(note -> note.contains(anomaly) && note.endsWith("Other programs were busy.")));
        assertThat(panels("matmul-strong", file).getLast().table().headings()).doesNotContain("serial fraction (%)");
        assertThat(panels("matmul-strong", file).toString()).doesNotContain("% serial");
        assertThat(report(file).page().runs().getFirst().busy()).contains("3.5 cores busy");
    }

    @Test
    void aPointAboveTheRoofIsExplained() {
        Invented file = Invented.everything();
        file.product("forkjoin", 1000, 4, 0.004);
        file.product("forkjoin", 30, 4, 3e-7);

        assertThat(panels("matmul-roofline", file).getFirst().notes())
                .anyMatch(note -> note.startsWith("forkjoin: above the roof, so the peak was measured too low"))
                .anyMatch(note -> note.startsWith("forkjoin: above the slope"))
                .noneMatch(note -> note.contains("threads") && note.contains("above"));
    }

    @Test
    void aRatioOverAnExtrapolatedTimeIsMarkedInEveryFormat() {
        Invented file = new Invented();
        file.product("naive", 1000, 1, 2).put("extrapolated", true);
        file.product("blocked", 1000, 1, 0.5);
        file.product("simd", 1000, 1, 0.1).put("speedupOverNaive", 20).put("speedupOverSequential", 5);
        Table table = panels("matmul-results", file).getFirst().table();
        Run run = Run.of("", ResultsReader.read(folder.resolve("0.json")));

        assertThat(table.rows().getLast()).containsSequence("20.0", "~20.0", "5.00");
        assertThat(table.csv().lines().toList().getLast())
                .contains(",20.0,20.0,5.00,")
                .endsWith(",over naive");
        assertThat(WorkloadView.of("matmul").tables(run).getFirst().rows().getLast())
                .containsSequence("20.0", "~20.0", "5.00");
    }

    @Test
    void everyTableHasDistinctHeadingsAndNamesItsRun() {
        assertThat(figures(report(Invented.everything(), Invented.fullLadder())))
                .flatExtracting(Figure::panels)
                .filteredOn(panel -> panel.table() != null)
                .hasSizeGreaterThan(8)
                .allSatisfy(panel -> {
                    assertThat(panel.table().headings())
                            .doesNotHaveDuplicates()
                            .noneMatch(heading -> heading.matches(".*(low|high|median|p99)"));
                    assertThat(panel.table().title()).startsWith(panel.run());
                });
    }

    @Test
    void threadsBeyondTheCoresAddNoHardware() {
        Invented file = new Invented();
        file.product("threads", 1000, 1, 1);
        file.product("threads", 1000, 16, 0.25);
        assertThat(lastRow("matmul-strong", file)).endsWith("4.00", "100", "0.00");
    }

    @Test
    void theRoofRisesWithBandwidthToThePeakAndDoesNotClaimTensorCores() {
        List<Panel> panels = panels("matmul-roofline", Invented.everything());
        assertThat(((Lines) panels.getFirst().plot()).series().getFirst().dots())
                .extracting(Dot::x, dot -> dot.y().median())
                .containsExactly(tuple(1.0, 20.0), tuple(20.0, 400.0), tuple(1000.0, 400.0));
        assertThat(((Lines) panels.getLast().plot())
                        .series()
                        .getLast()
                        .dots()
                        .getFirst()
                        .x())
                .isCloseTo(1000.0 / 6, within(1e-9));
        assertThat(panels.getLast().notes()).anyMatch(note -> note.startsWith("cuda-tensor: on tensor cores"));
    }

    @Test
    void theGpuWinsOnlyWithItsCopiesCounted() {
        assertThat(panels("matmul-crossover", Invented.everything()).getFirst().notes())
                .contains("The GPU wins from 1000x1000x1000 on, but not clearly at 100x100x100.");

        Invented file = new Invented();
        for (int size : List.of(100, 200)) {
            file.product("threads", size, 4, 1);
            file.onGpu("cuda", size, 0.001, 0.99);
        }
        assertThat(((Lines) panels("matmul-crossover", file).getFirst().plot()).rule())
                .isNull();
        assertThat(panels("matmul-crossover", file).getFirst().notes().getFirst())
                .contains("does not clearly win");
    }

    @Test
    void aLayerHasItsShareOfTheCopyItsPercentilesAndItsLinks() {
        Invented file = Invented.everything();
        assertThat(((Bars) panels("ep-bandwidth", file).getFirst().plot()).bars())
                .extracting(Bar::cells, Bar::value)
                .containsExactly(
                        tuple(List.of("2.00", "50%"), new Estimate(0.5, 0.25, 1)),
                        tuple(List.of("2.00", "25%"), new Estimate(0.25, 0.125, 0.5)));
        assertThat(((Lines) panels("ep-latency", file).getFirst().plot())
                        .series()
                        .getFirst()
                        .dots())
                .extracting(dot -> dot.tip().getLast())
                .containsExactly("median: 1.00 ms", "90th: 1.80 ms", "99th: 1.98 ms", "slowest: 2.00 ms");
        assertThat(((Bars) panels("ep-links", file).getFirst().plot()).bars())
                .flatExtracting(Bar::cells)
                .containsExactly("6.00 MB", "500 kB", "2.00 MB", "500 kB");
    }

    @Test
    void aLayerOfNetworksIsDividedByStep() {
        assertThat(panels("ep-layer", Invented.everything()))
                .singleElement()
                .extracting(panel -> ((Plot.Stacks) panel.plot()).stacks().getFirst())
                .isEqualTo(new Plot.Stack(
                        "cuda",
                        "8.00 ms, 250 TFLOP/s",
                        List.of(0.125, 0.75, 0.125),
                        List.of("1.00 ms", "6.00 ms", "1.00 ms")));
    }

    @Test
    void severalSizesGetTheGeometricMeanAndTheWorstRatioForEachKindOfInput() {
        Invented file = Invented.everything();
        Invented.over(file.onGpu("cuda", 100, 1, 1), "cublas", 2).put("inputs", "kernel-squared");
        Invented.over(file.onGpu("cuda", 200, 1, 1), "cublas", 8).put("inputs", "kernel-squared");

        assertThat(panels("matmul-summary", file))
                .filteredOn(panel -> panel.table() != null)
                .flatExtracting(panel -> panel.table().rows())
                .containsExactly(
                        List.of("cuda", "cublas", "2", "0.671", "0.500", "100x100x100"),
                        List.of("best rung", "cublas", "2", "1.50", "0.500", "100x100x100"),
                        List.of("cuda", "cublas", "2", "4.00", "2.00", "100x100x100"));
        assertThat(panels("matmul-results", file).getFirst().table().rows())
                .anyMatch(row -> row.containsAll(List.of("cuda-tensor", "312")))
                .anyMatch(row -> row.contains("kernel-squared inputs"));
    }

    @Test
    void aDifferenceCountsOnlyOutsideTheNoise() {
        Invented before = new Invented(), after = new Invented();
        for (String variant : List.of("naive", "reordered", "blocked", "simd")) {
            before.product(variant, 1000, 1, 1);
        }
        before.product("threads", 1000, 2, 1);
        after.product("naive", 1000, 1, 1.04);
        after.product("reordered", 1000, 1, 2).putPOJO("intervalSeconds", List.of(1, 3));
        after.product("blocked", 1000, 1, 1.25);
        after.product("simd", 999, 1, 1);
        after.product("threads", 1000, 2, 0.5);
        after.product("threads", 1000, 64, 0.125);

        assertThat(report(before, after).differences())
                .extracting(Difference::variant, Difference::workers, Difference::speedup, Difference::verdict)
                .containsExactly(
                        tuple("naive", "1 thread", 1 / 1.04, "within noise"),
                        tuple("reordered", "1 thread", 0.5, "within noise"),
                        tuple("blocked", "1 thread", 0.8, "slower"),
                        tuple("threads", "2 threads", 2.0, "faster"),
                        tuple("threads", "64 threads", 8.0, "faster"));
    }

    @Test
    void everyFigureIsDrawnFromItsDataAndNoneWithout() {
        assertThat(figures(report(Invented.everything())))
                .hasSize(19)
                .noneMatch(figure -> figure.panels().isEmpty());
        assertThat(figures(report(new Invented())))
                .allMatch(
                        figure -> figure.panels().isEmpty() && figure.command().startsWith("gradus bench "));
    }

    static List<Figure> figures(Report report) {
        return report.page().sections().stream()
                .flatMap(section -> section.figures().stream())
                .toList();
    }

    private List<String> lastRow(String id, Invented file) {
        return panels(id, file).getLast().table().rows().getLast();
    }

    private List<Panel> panels(String id, Invented file) {
        return figures(report(file)).stream()
                .filter(figure -> figure.id().equals(id))
                .findFirst()
                .orElseThrow()
                .panels();
    }

    private Report report(Invented... files) {
        return Report.of(IntStream.range(0, files.length)
                .mapToObj(i -> files[i].writeTo(folder.resolve(i + ".json")))
                .toList());
    }
}
