package gradus.harness.matmul.bench;

import com.fasterxml.jackson.annotation.JsonIgnore;
import com.fasterxml.jackson.annotation.JsonUnwrapped;
import gradus.core.Deployment;
import gradus.core.Memory;
import gradus.core.Settings;
import gradus.core.matmul.Cell;
import gradus.core.matmul.MatmulJob;
import gradus.core.matmul.MatmulVariant;
import gradus.core.matmul.Matrix;
import gradus.core.matmul.Minima;
import gradus.core.matmul.Operand;
import gradus.core.matmul.SeededMatrix;
import gradus.core.matmul.Shape;
import gradus.formats.RoundingLoss;
import gradus.harness.Doubt;
import gradus.harness.WrongResultException;
import gradus.harness.matmul.ProductCheck;
import gradus.harness.results.Result;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * One product of a user's inputs, timed once and verified. The components are the JSON keys of {@code matmul}.
 *
 * @param c null if it was not asked for and stayed with the ranks
 * @param verified false if a doubt voids the check
 * @param notes they include the doubts' messages; the caller may add its own
 */
public record CheckedProduct(
        String variant,
        @JsonUnwrapped Shape shape,
        @JsonIgnore @Nullable Matrix c,
        List<Cell> minima,
        boolean verified,
        double seconds,
        double gflops,
        double relativeError,
        String accuracy,
        Map<String, Double> phases,
        @Nullable String detail,
        @Nullable String fallback,
        long repairedCells,
        @JsonUnwrapped @Nullable Deployment deployment,
        List<Doubt> doubts,
        List<String> notes) {

    /** A and B, and what their files lost on the way into float32. */
    public record Operands(Operand a, Operand b, List<RoundingLoss> losses) {
        public static Operands seeded(Shape shape, long seed) {
            return new Operands(SeededMatrix.a(shape, seed), SeededMatrix.b(shape, seed), List.of());
        }
    }

    /** The steps that are reported to {@code progress}. */
    public static final int STEPS = 3;

    /**
     * Multiplies and checks, or throws {@link WrongResultException}.
     *
     * @param awaitWarmKernel called once the inputs are in memory, just before the clock starts
     */
    public static CheckedProduct of(
            MatmulVariant variant,
            Operands given,
            Settings settings,
            boolean wantsC,
            Runnable awaitWarmKernel,
            Consumer<String> progress) {
        Shape shape = Shape.of(given.a, given.b);
        boolean seeded = given.a instanceof SeededMatrix;
        progress.accept("preparing");
        boolean distributed = variant.traits().distributed();
        boolean ranksMakeInputs = seeded && given.b instanceof SeededMatrix && distributed;
        if (seeded && !ranksMakeInputs) {
            Memory.requireHeap("A " + shape + " product", shape.bytes());
        }
        // Before the ranks start, so that they find the host's memory as it will be.
        Matrix c = distributed && (wantsC || !ranksMakeInputs) ? Matrix.allocate("C", shape.m(), shape.n()) : null;
        try (MatmulJob job = variant.prepare(shape, settings)) {
            Rig rig;
            if (ranksMakeInputs) {
                rig = new Rig(job, given.a, given.b, c);
                rig.generate((SeededMatrix) given.a, (SeededMatrix) given.b);
            } else {
                c = c != null ? c : Matrix.allocate("C", shape.m(), shape.n());
                rig = new Rig(job, given.a.toMatrix(), given.b.toMatrix(), c);
            }
            rig.poison();
            awaitWarmKernel.run();

            progress.accept("multiplying with " + variant.name());
            long start = System.nanoTime();
            Minima minima = rig.multiply();
            double seconds = (System.nanoTime() - start) * 1e-9;

            progress.accept("verifying");
            ProductCheck check = rig.check(minima, variant.accuracy());
            double error = seeded ? check.uniformInput() : check.anyInput();
            rig.requireWritten();
            Optional<Deployment> deployment = Deployment.of(job);
            List<Doubt> doubts = new ArrayList<>(given.losses.stream()
                    .flatMap(loss -> loss.warning().stream())
                    .distinct()
                    .map(Doubt::ofInput)
                    .toList());
            boolean rounded = doubts.isEmpty() && given.losses.stream().anyMatch(loss -> loss.rounded() > 0);
            doubts.addAll(check.doubts(seeded ? null : c, rounded));
            List<String> notes =
                    new ArrayList<>(doubts.stream().map(Doubt::message).toList());
            variant.warning().ifPresent(notes::add);
            deployment.flatMap(Deployment::caveat).ifPresent(notes::add);
            if (c == null) {
                notes.add("C stayed with the ranks, and was verified there. --out collects it.");
            }
            if (variant.accuracy().normWise()) {
                notes.add("This variant's " + Result.NORM_WISE);
            }
            if (minima.second().isEmpty()) {
                notes.add("A 1x1 product has no second minimum.");
            }
            if (minima.cells().stream().anyMatch(cell -> Float.isNaN(cell.value()))) {
                notes.add("A minimum is NaN, because C has fewer than two cells that are numbers.");
            }
            return new CheckedProduct(
                    variant.name(),
                    shape,
                    c,
                    minima.cells(),
                    Doubt.allowVerdict(doubts),
                    seconds,
                    shape.flops() / seconds / 1e9,
                    error,
                    variant.accuracy().toString(),
                    job.phases(),
                    job.detail().orElse(null),
                    job.fallback().orElse(null),
                    job.repairedCells(),
                    deployment.orElse(null),
                    doubts,
                    notes);
        }
    }
}
