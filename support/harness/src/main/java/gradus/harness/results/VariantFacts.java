package gradus.harness.results;

import gradus.core.Tier;
import gradus.core.Variant;
import gradus.core.Variant.Role;

/** A variant's place on the ladder, stored with results so that they open where it is not installed. JSON keys. */
public record VariantFacts(String workload, String name, Role role, Tier tier, boolean tensorCores) {

    public static VariantFacts of(Variant variant) {
        return new VariantFacts(
                variant.workload(),
                variant.name(),
                variant.role(),
                variant.rung().tier(),
                variant.traits().tensorCores());
    }
}
