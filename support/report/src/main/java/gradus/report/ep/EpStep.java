package gradus.report.ep;

import gradus.core.Words;
import gradus.harness.ep.bench.EpDetails;
import gradus.harness.ep.bench.EpLayer;
import gradus.harness.results.Estimate;
import gradus.harness.results.Result;
import gradus.harness.results.Timing;
import gradus.report.text.Figures;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** One of the two steps of a layer that are timed by themselves. */
enum EpStep {
    DISPATCH,
    COMBINE;

    Timing timing(Result row) {
        return this == DISPATCH
                ? EpDetails.of(row).dispatch()
                : EpDetails.of(row).combine();
    }

    @Nullable
    Double copyRatio(Result row) {
        EpDetails.StepRatios ratios = EpDetails.of(row).ratios();
        return this == DISPATCH ? ratios.dispatchCopyRatio() : ratios.combineCopyRatio();
    }

    @Nullable
    Double alltoallvRatio(Result row) {
        EpDetails.StepRatios ratios = EpDetails.of(row).ratios();
        return this == DISPATCH ? ratios.dispatchAlltoallvRatio() : ratios.combineAlltoallvRatio();
    }

    Estimate seconds(Result row) {
        return timing(row).estimate();
    }

    @Nullable
    Double p99(Result row) {
        return row.samples().size() < EpView.ROUNDS_FOR_P99 ? null : timing(row).p99();
    }

    /** GB/s, read plus written. */
    Estimate speed(Result row) {
        EpLayer layer = (EpLayer) row.problem();
        return seconds(row).rate((this == DISPATCH ? layer.dispatchBytes() : layer.combineBytes()) / 1e9);
    }

    List<String> tip(Result row) {
        return List.of(
                row.label() + ": " + this,
                row.marked(speed(row).describe(Figures::number)) + " GB/s",
                row.marked(seconds(row).describe(Figures::time)));
    }

    @Override
    public String toString() {
        return Words.of(this);
    }
}
