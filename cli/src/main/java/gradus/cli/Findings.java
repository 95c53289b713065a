package gradus.cli;

import com.fasterxml.jackson.annotation.JsonIgnore;
import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonInclude.Include;
import gradus.cli.terminal.Table;
import gradus.core.Variants;
import gradus.core.Words;
import gradus.harness.bench.Peak;
import gradus.harness.bench.Result;
import gradus.harness.bench.VariantFacts;
import gradus.harness.ep.bench.EpLoad;
import gradus.harness.matmul.bench.ScalingModel;
import gradus.report.text.Figures;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What a benchmark has measured so far. The components are JSON keys, but for the terminal's tables.
 *
 * @param baselines what was measured only to give the results their ratios
 */
record Findings(
        List<Peak> peaks,
        @JsonInclude(Include.NON_NULL) Peak.@Nullable OfGpu gpuPeak,
        List<Result> results,
        List<Result> baselines,
        List<ScalingModel> models,
        List<EpLoad> loads,
        @JsonIgnore List<Table> tables) {

    /** The variants that have a result, in the order of the ladder. */
    List<VariantFacts> ladder() {
        return Variants.all().stream()
                .map(VariantFacts::of)
                .filter(variant -> Stream.concat(results.stream(), baselines.stream())
                        .anyMatch(result -> result.workload().equals(variant.workload())
                                && result.variant().equals(variant.name())))
                .toList();
    }

    String peakSummary() {
        List<String> parts = new ArrayList<>();
        for (Peak peak : peaks) {
            parts.add(rates(peak.gflops(), peak.bytesPerSecond()) + Words.count(peak.threads(), "thread"));
        }
        if (gpuPeak != null) {
            parts.add(rates(gpuPeak.gflops(), gpuPeak.bytesPerSecond()) + "the GPU's FP32 cores");
        }
        return String.join("; ", parts);
    }

    private static String rates(double gflops, double bytesPerSecond) {
        return Figures.number(gflops) + " GFLOP/s and " + Figures.number(bytesPerSecond / 1e9) + " GB/s on ";
    }
}
