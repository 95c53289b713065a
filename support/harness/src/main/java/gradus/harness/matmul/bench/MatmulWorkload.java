package gradus.harness.matmul.bench;

import gradus.core.Settings;
import gradus.core.Variant;
import gradus.core.matmul.MatmulVariant;
import gradus.harness.ConformanceReport;
import gradus.harness.bench.Workload;
import gradus.harness.matmul.Conformance;
import gradus.harness.results.Measurement;
import java.util.Optional;

/** The matrix product with its search, as the harness sees it. */
public final class MatmulWorkload implements Workload {
    @Override
    public String id() {
        return MatmulVariant.WORKLOAD;
    }

    @Override
    public String title() {
        return "Matrix product";
    }

    @Override
    public int order() {
        return 1;
    }

    @Override
    public ConformanceReport verify(Variant variant, Settings settings) {
        return Conformance.run((MatmulVariant) variant, settings);
    }

    @Override
    public Class<SeededProduct> problemType() {
        return SeededProduct.class;
    }

    @Override
    public Optional<Class<? extends Measurement.Details>> detailsType() {
        return Optional.of(MatmulDetails.class);
    }

    @Override
    public String accuracy(Variant variant) {
        return ((MatmulVariant) variant).accuracy().toString();
    }
}
