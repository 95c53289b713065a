package gradus.harness.matmul.bench;

import gradus.core.Rung;
import gradus.core.Settings;
import gradus.core.Tier;
import gradus.core.VectorModule;
import gradus.core.matmul.HostJob;
import gradus.core.matmul.MatmulJob;
import gradus.core.matmul.MatmulVariant;
import gradus.core.matmul.Minima;
import gradus.core.matmul.Shape;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;

/** The CPU rungs' peer: what somebody without Gradus would do, which is to call SGEMM and then scan C. */
public final class OpenBlasYardstick implements MatmulVariant {

    @Override
    public Rung rung() {
        return new Rung("openblas", Tier.MULTICORE, 10, "OpenBLAS SGEMM, then a scan of C");
    }

    @Override
    public Role role() {
        return Role.YARDSTICK;
    }

    @Override
    public Optional<String> obstacle(Settings settings) {
        return OpenBlas.INSTALLED.isPresent()
                ? VectorModule.obstacle()
                : Optional.of("OpenBLAS not found. Install it: apt install libopenblas0-pthread, dnf install openblas"
                        + " or brew install openblas.");
    }

    @Override
    public Optional<String> warning() {
        return Optional.ofNullable(System.getenv("OPENBLAS_CORETYPE"))
                .map(kernel -> "OPENBLAS_CORETYPE holds OpenBLAS to its " + kernel
                        + " kernel, which may not be its best. Unset it for a fair comparison.");
    }

    @Override
    public MatmulJob prepare(Shape shape, Settings settings) {
        return new Job(shape, OpenBlas.INSTALLED.orElseThrow(), settings.threads());
    }

    private static final class Job extends HostJob {
        private final OpenBlas blas;
        private final int threads;
        private long sgemmNanos;
        private long scanNanos;

        Job(Shape shape, OpenBlas blas, int threads) {
            super(shape);
            this.blas = blas;
            this.threads = threads;
        }

        @Override
        protected Minima compute(float[] a, float[] b, float[] c) {
            long start = System.nanoTime();
            blas.multiply(shape(), a, b, c, threads);
            sgemmNanos = System.nanoTime() - start;
            Minima minima = Scan.minima(c, shape().n(), threads);
            scanNanos = System.nanoTime() - start - sgemmNanos;
            return minima;
        }

        @Override
        public Optional<String> detail() {
            return Optional.of(blas.kernel() + " kernel");
        }

        @Override
        public Map<String, Double> phases() {
            Map<String, Double> phases = new LinkedHashMap<>();
            phases.put("sgemm", sgemmNanos * 1e-9);
            phases.put("search", scanNanos * 1e-9);
            return phases;
        }
    }
}
