package gradus.harness.matmul.bench;

import gradus.core.Deployment;
import gradus.core.DistributedVariant;
import gradus.core.Memory;
import gradus.core.Settings;
import gradus.core.matmul.DistributedJob;
import gradus.core.matmul.MatmulJob;
import gradus.core.matmul.MatmulVariant;
import gradus.core.matmul.Matrix;
import gradus.core.matmul.Minima;
import gradus.core.matmul.Operand;
import gradus.core.matmul.SeededMatrix;
import gradus.core.matmul.Shape;
import gradus.harness.WrongResultException;
import gradus.harness.matmul.ProductCheck;
import java.util.Map;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * One product of a user's inputs, timed once and found right.
 *
 * @param c null if it was not asked for and stayed with the ranks
 */
public record CheckedProduct(
        @Nullable Matrix c,
        Minima minima,
        double seconds,
        double error,
        Map<String, Double> phases,
        @Nullable String detail,
        @Nullable String fallback,
        @Nullable Deployment deployment) {

    /** The steps that {@code progress} hears of. */
    public static final int STEPS = 3;

    /**
     * Multiplies and checks, or throws {@link WrongResultException}.
     *
     * @param awaitWarmKernel called once the inputs are in memory, just before the clock starts
     */
    public static CheckedProduct of(
            MatmulVariant variant,
            Operand givenA,
            Operand givenB,
            Settings settings,
            boolean wantsC,
            Runnable awaitWarmKernel,
            Consumer<String> progress) {
        Shape shape = Shape.of(givenA, givenB);
        boolean seeded = givenA instanceof SeededMatrix;
        progress.accept("preparing");
        boolean ranksMakeInputs = seeded && givenB instanceof SeededMatrix && variant instanceof DistributedVariant;
        if (seeded && !ranksMakeInputs) {
            Memory.requireHeap("A " + shape + " product", shape.bytes());
        }
        // Before the ranks start, so that they find the host's memory as it will be.
        Matrix c = variant instanceof DistributedVariant && (wantsC || !ranksMakeInputs) ? allocateC(shape) : null;
        try (MatmulJob job = variant.prepare(shape, settings)) {
            Storage storage;
            if (ranksMakeInputs) {
                storage = new RankStorage((DistributedJob) job, c);
                storage.generate((SeededMatrix) givenA, (SeededMatrix) givenB);
            } else {
                c = c != null ? c : allocateC(shape);
                storage = new HostStorage(job, givenA.toMatrix(), givenB.toMatrix(), c);
            }
            storage.poison();
            awaitWarmKernel.run();

            progress.accept("multiplying with " + variant.name());
            long start = System.nanoTime();
            Minima minima = storage.multiply();
            double seconds = (System.nanoTime() - start) * 1e-9;

            progress.accept("verifying");
            ProductCheck check = storage.check(minima, variant.accuracy());
            double error = seeded ? check.uniformInput() : check.anyInput();
            storage.requireWritten();
            return new CheckedProduct(
                    c,
                    minima,
                    seconds,
                    error,
                    job.phases(),
                    job.detail().orElse(null),
                    job.fallback().orElse(null),
                    Deployment.of(job).orElse(null));
        }
    }

    private static Matrix allocateC(Shape shape) {
        return Matrix.allocate("C", shape.m(), shape.n());
    }
}
