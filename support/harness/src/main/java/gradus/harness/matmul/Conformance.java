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
import java.util.function.Consumer;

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
        Settings own = test.threads() == 0 ? settings : settings.withThreads(test.threads());
        Shape shape = test.shape();
        try (MatmulJob job = variant.prepare(shape, own)) {
            boolean once = settings.simulated() && SimulatedProduct.steps(shape) > SIMULATED_STEPS / 10;
            if (!once) {
                leaveStaleState(job, shape);
            }
            Matrix a = Matrix.allocate("A", shape.m(), shape.k()).fill(test.a());
            Matrix b = Matrix.allocate("B", shape.k(), shape.n()).fill(test.b());
            Consumer<Outcome> judge = outcome -> {
                test.judge()
                        .accept(job, new ProductCheck(a, b, Product.of(outcome.c), outcome.minima, variant.accuracy()));
                Poison.requireGone(outcome.c);
            };
            Outcome whole = multiply(job, a, b, false);
            judge.accept(whole);
            Outcome inSteps = once ? whole : multiply(job, a, b, true);
            if (!inSteps.sameBits(whole)) {
                // The two routes may differ, as when one works in panels, but each must be right and repeat itself.
                judge.accept(inSteps);
                if (!multiply(job, a, b, false).sameBits(whole)
                        || !multiply(job, a, b, true).sameBits(inSteps)) {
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

    /** The job gets copies, so that it cannot bend the reference by changing its inputs. */
    private static Outcome multiply(MatmulJob job, Matrix a, Matrix b, boolean inSteps) {
        float[] copyOfA = a.values().clone(), copyOfB = b.values().clone();
        Matrix c = Matrix.allocate("C", a.rows(), b.cols());
        Poison.fill(c);
        Minima minima;
        if (inSteps) {
            job.load(copyOfA, copyOfB, c.values());
            minima = job.run();
            job.fetch();
        } else {
            minima = job.multiply(copyOfA, copyOfB, c.values());
        }
        if (!Arrays.equals(copyOfA, a.values()) || !Arrays.equals(copyOfB, b.values())) {
            throw new WrongResultException("the variant changed its inputs");
        }
        return new Outcome(c, minima);
    }
}
