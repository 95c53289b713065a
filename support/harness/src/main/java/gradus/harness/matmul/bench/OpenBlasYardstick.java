package gradus.harness.matmul.bench;

import gradus.core.Rung;
import gradus.core.Settings;
import gradus.core.Tier;
import gradus.core.Variant.Role;
import gradus.core.VectorModule;
import gradus.core.Words;
import gradus.core.matmul.HostJob;
import gradus.core.matmul.MatmulJob;
import gradus.core.matmul.MatmulVariant;
import gradus.core.matmul.Minima;
import gradus.core.matmul.Shape;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;

/** The CPU rungs' peer: what somebody without Gradus would do, which is to call SGEMM and then scan C. */
public final class OpenBlasYardstick implements MatmulVariant {

    private static final String INSTALL =
            "apt install libopenblas0-pthread, dnf install openblas-threads or brew install openblas";

    /** What OpenBLAS takes for an x86 CPU that is newer than the library. They have no AVX. */
    private static final Set<String> OLD_KERNELS = Set.of("Katmai", "Prescott", "Core2", "Nehalem");

    private final Supplier<Optional<OpenBlas>> library;

    public OpenBlasYardstick() {
        this(() -> OpenBlas.INSTALLED); // Loaded only when it is first needed.
    }

    OpenBlasYardstick(Supplier<Optional<OpenBlas>> library) {
        this.library = library;
    }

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
        return library.get().isPresent()
                ? VectorModule.obstacle()
                : Optional.of("OpenBLAS not found, or built without CBLAS. Install it: " + INSTALL + ".");
    }

    @Override
    public int mostThreads() {
        return library.get().map(OpenBlas::mostThreads).orElse(Integer.MAX_VALUE);
    }

    @Override
    public Optional<String> warning() {
        String pinned = System.getenv("OPENBLAS_CORETYPE"),
                kernel = library.get().map(OpenBlas::kernel).orElse("");
        List<String> warnings = new ArrayList<>();
        if (mostThreads() == 1) {
            warnings.add(
                    "This OpenBLAS is a serial build, so it is compared only with runs on one thread. For one with threads: "
                            + INSTALL + ".");
        } else if (mostThreads() < Runtime.getRuntime().availableProcessors()) {
            warnings.add("This OpenBLAS was built for at most " + mostThreads()
                    + " threads, so it is not compared with runs on more.");
        }
        if (pinned != null) {
            warnings.add("OPENBLAS_CORETYPE holds OpenBLAS to its " + pinned + " kernel, which may not be its best.");
        } else if (OLD_KERNELS.contains(kernel) && Scan.vectorBits() > 128) {
            warnings.add("This OpenBLAS does not know the CPU, and took its slow " + kernel
                    + " kernel, which flatters every ratio. Upgrade it, or set OPENBLAS_CORETYPE="
                    + (Scan.vectorBits() > 256 ? "SkylakeX." : "Haswell."));
        }
        return warnings.stream().reduce((first, next) -> first + " " + next);
    }

    @Override
    public MatmulJob prepare(Shape shape, Settings settings) {
        return new Job(shape, library.get().orElseThrow(), Math.min(settings.threads(), mostThreads()));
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
            return Optional.of(blas.kernel() + " kernel, " + Words.count(threads, "thread"));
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
