package gradus.cli;

import com.fasterxml.jackson.annotation.JsonUnwrapped;
import gradus.harness.bench.Machine;
import gradus.harness.bench.VariantFacts;
import java.util.List;

/**
 * Everything that a benchmark found: the object that --json prints and results.json stores.
 *
 * @param complete false while it runs, and so for good if it was interrupted
 */
record BenchReport(
        int schema,
        String gradus,
        String date,
        String command,
        boolean complete,
        Machine machine,
        long seed,
        List<VariantFacts> variants,
        @JsonUnwrapped Findings findings) {}
