package gradus.harness.matmul;

import gradus.core.Settings;
import gradus.core.Tier;
import gradus.core.matmul.MatmulJob;
import gradus.core.matmul.MatmulVariant;
import gradus.core.matmul.Matrix;
import gradus.core.matmul.Minima;
import gradus.core.matmul.Product;
import gradus.core.matmul.Shape;
import gradus.core.matmul.SimulatedProduct;
import gradus.harness.ConformanceReport;
import gradus.harness.WrongResultException;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.function.Function;

/** The one suite that every matmul variant must pass, in its module's tests and in {@code gradus verify}. */
public final class Conformance {
    /** One-thread rungs skip the largest cases, on which the triple loop would spend minutes. */
    private static final double ONE_THREAD_FLOPS = 1e9;

    /** On the simulated GPU, only the cases up to this size run. Those over a tenth of it run once, not thrice. */
    private static final double SIMULATED_STEPS = 8e5;

    private Conformance() {}

    public static ConformanceReport run(MatmulVariant variant, Settings settings) {
        boolean oneThread = variant.rung().tier().compareTo(Tier.VECTOR) <= 0;
        return run(variant, settings, oneThread ? ONE_THREAD_FLOPS : Double.POSITIVE_INFINITY);
    }

    /** Throws an {@link AssertionError} that lists the failed cases, if there are any. */
    public static void assertPasses(MatmulVariant variant, Settings settings) {
        run(variant, settings).assertPassed();
    }

    /** The same on the cases of at most {@code maxFlops} operations, for a JVM that was slowed down on purpose. */
    public static void assertPasses(MatmulVariant variant, Settings settings, double maxFlops) {
        run(variant, settings, maxFlops).assertPassed();
    }

    static ConformanceReport run(MatmulVariant variant, Settings settings, double maxFlops) {
        variant.requireAvailable(settings);
        Map<String, Runnable> cases = new LinkedHashMap<>();
        Cases.all().stream()
                .filter(test -> test.shape().flops() <= maxFlops)
                .filter(test -> !settings.simulated() || SimulatedProduct.steps(test.shape()) <= SIMULATED_STEPS)
                .forEach(test -> cases.put(test.name(), () -> run(variant, settings, test)));
        return ConformanceReport.of(cases);
    }

    private static void run(MatmulVariant variant, Settings settings, Case test) {
        try (MatmulJob job = variant.prepare(test.shape(), test.settings().apply(settings))) {
            boolean once = settings.simulated() && SimulatedProduct.steps(test.shape()) > SIMULATED_STEPS / 10;
            if (!once) {
                leaveStaleState(job, test.shape());
            }
            Trial trial = new Trial(variant, job, test, test.a().get(), test.b().get());
            Outcome whole = trial.multiply();
            trial.judge(whole);
            Outcome inSteps = once ? whole : trial.loadRunFetch();
            if (!inSteps.sameBits(whole)) {
                // The two routes may differ, as when one works in panels, but each must be right and repeat itself.
                trial.judge(inSteps);
                if (!trial.multiply().sameBits(whole) || !trial.loadRunFetch().sameBits(inSteps)) {
                    throw new WrongResultException("two runs on the same input gave different bits");
                }
            }
        }
    }

    /** Uses the job once from another thread, on a product so negative that anything left over would show. */
    private static void leaveStaleState(MatmulJob job, Shape shape) {
        float[] a = new float[shape.m() * shape.k()];
        float[] b = new float[shape.k() * shape.n()];
        Arrays.fill(a, 1000);
        Arrays.fill(b, -1000);
        ConformanceReport.onAnotherThread(() -> job.multiply(a, b, new float[shape.m() * shape.n()]));
    }

    private record Outcome(Matrix c, Minima minima) {
        boolean sameBits(Outcome other) {
            return minima.equals(other.minima) && Arrays.equals(c.values(), other.c.values());
        }
    }

    private record Trial(MatmulVariant variant, MatmulJob job, Case test, Matrix a, Matrix b) {
        private record Arguments(Matrix a, Matrix b, Matrix c) {}

        Outcome multiply() {
            return call(in -> job.multiply(in.a.values(), in.b.values(), in.c.values()));
        }

        Outcome loadRunFetch() {
            return call(in -> {
                job.load(in.a.values(), in.b.values(), in.c.values());
                Minima minima = job.run();
                job.fetch();
                return minima;
            });
        }

        void judge(Outcome outcome) {
            test.judge().accept(job, new ProductCheck(a, b, Product.of(outcome.c), outcome.minima, variant.accuracy()));
            Poison.requireGone(outcome.c);
        }

        /** The job gets copies, so that it cannot bend the reference by changing its inputs. */
        private Outcome call(Function<Arguments, Minima> route) {
            Arguments given = new Arguments(copy(a), copy(b), Matrix.allocate("C", a.rows(), b.cols()));
            Poison.fill(given.c);
            Minima minima = route.apply(given);
            if (!Arrays.equals(given.a.values(), a.values()) || !Arrays.equals(given.b.values(), b.values())) {
                throw new WrongResultException("the variant changed its inputs");
            }
            return new Outcome(given.c, minima);
        }

        private static Matrix copy(Matrix matrix) {
            return new Matrix(matrix.rows(), matrix.cols(), matrix.values().clone());
        }
    }
}
