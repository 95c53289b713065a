package gradus.harness.matmul.bench;

import gradus.core.Settings;
import gradus.core.Variant;
import gradus.core.matmul.MatmulVariant;
import gradus.harness.ConformanceReport;
import gradus.harness.bench.Workload;
import gradus.harness.matmul.Conformance;

/** The matrix product with its search, as the harness sees it. */
public final class MatmulWorkload implements Workload {
    @Override
    public Facts facts() {
        return new Facts(MatmulVariant.WORKLOAD, "Matrix product", 1, SeededProduct.class, MatmulDetails.class);
    }

    @Override
    public ConformanceReport verify(Variant variant, Settings settings) {
        return Conformance.run((MatmulVariant) variant, settings);
    }

    @Override
    public String accuracy(Variant variant) {
        return ((MatmulVariant) variant).accuracy().toString();
    }
}
