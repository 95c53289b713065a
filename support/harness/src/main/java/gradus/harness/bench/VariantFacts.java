package gradus.harness.bench;

import gradus.core.GpuCeiling.OnTensorCores;
import gradus.core.Variant;
import gradus.core.Words;

/** A variant's place on the ladder, stored with results so that they open where it is not installed. JSON keys. */
public record VariantFacts(String workload, String name, String role, String tier, boolean tensorCores) {

    public static VariantFacts of(Variant variant) {
        return new VariantFacts(
                variant.workload().id(),
                variant.name(),
                Words.of(variant.role()),
                Words.of(variant.rung().tier()),
                variant instanceof OnTensorCores);
    }
}
