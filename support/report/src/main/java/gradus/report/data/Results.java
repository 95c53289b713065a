package gradus.report.data;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonInclude.Include;
import com.fasterxml.jackson.annotation.JsonProperty;
import gradus.harness.bench.Workload;
import gradus.harness.ep.bench.EpLoad;
import gradus.harness.matmul.bench.ScalingModel;
import gradus.harness.results.Coursework;
import gradus.harness.results.Machine;
import gradus.harness.results.Peak;
import gradus.harness.results.Result;
import gradus.harness.results.VariantFacts;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Everything that a benchmark found: the object that --json prints and results.json stores.
 *
 * @param command null in a file from before it was recorded
 * @param complete false while the run goes on, and after an interrupted run
 * @param variants those that have a result, in the order of the ladder
 * @param baselines what was measured only to give the results their ratios
 */
public record Results(
        int schema,
        String gradus,
        String date,
        @Nullable String command,
        boolean complete,
        Machine machine,
        long seed,
        List<VariantFacts> variants,
        List<Peak> peaks,
        @JsonInclude(Include.NON_NULL) @Nullable Peak gpuPeak,
        List<Result> results,
        List<Result> baselines,
        List<ScalingModel> models,
        List<EpLoad> loads) {

    /** Raise it only with a migration: stored results must open in every later release. New keys need no raise. */
    public static final int SCHEMA = 1;

    /** The ids of the workloads that results can have. */
    public static List<String> workloads() {
        return Stream.concat(Workload.ids().stream(), Stream.of(Coursework.WORKLOAD))
                .toList();
    }

    /** Worked out from the results, and so not read back from a file. */
    @JsonProperty
    public List<Summary> summaries() {
        Run run = Run.of("", this);
        return Workload.ids().stream()
                .flatMap(workload -> Summary.of(run, workload).stream())
                .toList();
    }

    /** The CPU's, then the GPU's. */
    public List<Peak> allPeaks() {
        return Stream.concat(peaks.stream(), Stream.ofNullable(gpuPeak)).toList();
    }
}
