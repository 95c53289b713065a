package gradus.harness.matmul.bench;

import gradus.core.Deployment;
import gradus.core.Settings;
import gradus.core.matmul.Accuracy;
import gradus.core.matmul.DistributedJob;
import gradus.core.matmul.MatmulJob;
import gradus.core.matmul.MatmulVariant;
import gradus.core.matmul.Minima;
import gradus.core.matmul.SeededMatrix;
import gradus.core.matmul.Shape;
import gradus.harness.Doubt;
import gradus.harness.WrongResultException;
import gradus.harness.bench.Budget;
import gradus.harness.bench.Sampler;
import gradus.harness.matmul.Probe;
import gradus.harness.matmul.ProductCheck;
import gradus.harness.results.Measurement;
import gradus.harness.results.Statistics;
import gradus.harness.results.Timing;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.ThreadLocalRandom;
import java.util.function.ToDoubleFunction;
import org.jspecify.annotations.Nullable;

/** Verifies one variant at one size, then times it, then checks what the timed calls left behind. */
final class Stopwatch {
    /** The first pilot run, which even the triple loop ends in a moment. */
    private static final double PILOT_FLOPS = 1e7;

    private final MatmulJob job;
    private final Rig rig;
    private final Accuracy accuracy;

    // What the rig's inputs are called, and the sharpest check that they allow.
    private String inputs = "";
    private ToDoubleFunction<ProductCheck> judge = ProductCheck::anyInput;

    // Of the last call, and of the last one that was verified.
    private @Nullable Minima minima;
    private List<Doubt> doubts = List.of();
    private int inputHash;
    private int outputHash;

    private Stopwatch(MatmulJob job, Rig rig, Accuracy accuracy) {
        this.job = job;
        this.rig = rig;
        this.accuracy = accuracy;
    }

    static Measurement measure(
            MatmulVariant asked, SeededProduct problem, Settings settings, long seed, Budget budget) {
        Shape whole = problem.shape();
        MatmulVariant variant = asked.resolve(whole, settings);
        variant.warmUp(whole, settings);
        // A slow rung is timed on fewer rows. Unlike a smaller square, that keeps B and so the cache behaviour. Ranks
        // get all rows: with fewer, their grid would change while the messages with B stayed as long.
        int rows = variant.traits().distributed()
                ? whole.m()
                : budget.affordable(
                        whole.m(),
                        whole.m() * firstPilotShare(variant, whole, settings, budget),
                        pilot -> pilotSeconds(variant, new Shape(pilot, whole.n(), whole.k()), settings, budget));
        Shape shape = new Shape(rows, whole.n(), whole.k());
        double scale = (double) whole.m() / rows;
        try (MatmulJob job = variant.prepare(shape, settings)) {
            // Ranks can make only uniform values for themselves. Other inputs are sent to them, as files would be.
            Rig rig = Rig.of(job, shape, problem.inputs() == null);
            Stopwatch watch = new Stopwatch(job, rig, variant.accuracy());
            // Only a variant that was asked for by name keeps its data on the device: auto pays for its transfers.
            boolean resident = asked.rung().tier().onGpu();
            double error = watch.verifyAll(shape, problem.inputs(), seed, resident);

            // Ranks keep the phases of each whole call, so that those reported explain the median. Other jobs may be
            // so short that keeping their phases would show in their time.
            Deployment deployment = Deployment.of(job).orElse(null);
            List<Map<String, Double>> calls = new ArrayList<>();
            Runnable wholeCall = () -> {
                watch.minima = rig.multiply();
                if (deployment != null) {
                    calls.add(job.phases());
                }
            };
            List<Double> samples = Sampler.sample(resident ? () -> watch.minima = job.run() : wholeCall, budget);
            job.fetch();
            watch.requireSameAsVerified();
            Map<String, Double> phases = job.phases();

            List<Double> wholeCalls = samples;
            if (resident) {
                watch.verify(false);
                wholeCalls = Sampler.sample(wholeCall, new Budget(budget.seconds() / 3));
                watch.requireSameAsVerified();
            }
            phases = closest(calls, Statistics.median(wholeCalls)).orElse(phases);
            Measurement.Remarks remarks = new Measurement.Remarks(
                    variant.name().equals(asked.name()) ? null : variant.name(),
                    job.detail().orElse(null),
                    job.fallback().orElse(null),
                    variant.warning().orElse(null),
                    deployment == null ? null : deployment.caveat().orElse(null),
                    Doubt.remark(watch.doubts));
            return new Measurement(
                    scaled(samples, scale),
                    rows < whole.m(),
                    new MatmulDetails(error, rows, job.repairedCells(), scaled(phases, scale)),
                    remarks,
                    resident ? Timing.of(scaled(wholeCalls, scale)) : null,
                    deployment);
        }
    }

    /** Verifies every probe, and last the inputs that will be timed. It returns the error on those. */
    private double verifyAll(Shape shape, @Nullable InputKind kind, long seed, boolean inSteps) {
        double error = 0;
        for (Probe probe : List.of(Probe.INTEGERS, Probe.MANTISSA, Probe.UNIFORM)) {
            long own =
                    probe == Probe.UNIFORM ? seed : ThreadLocalRandom.current().nextLong();
            rig.generate(probe.a(shape, own), probe.b(shape, own));
            inputs = probe.toString();
            judge = check -> probe.check(job, check);
            error = verify(inSteps);
        }
        if (kind == null) {
            return error;
        }
        rig.generate(kind, seed);
        inputs = kind + " inputs";
        judge = ProductCheck::anyInput;
        return verify(inSteps);
    }

    /** Multiplies the rig's inputs, in steps or in one call, checks the product and returns its error. */
    private double verify(boolean inSteps) {
        inputHash = rig.hashInputs();
        rig.poison();
        if (inSteps) {
            rig.load();
            minima = job.run();
            job.fetch();
        } else {
            minima = rig.multiply();
        }
        try {
            requireSameInputs();
            ProductCheck check = rig.check(minima, accuracy);
            double error = judge.applyAsDouble(check);
            doubts = check.doubts(null, false);
            rig.requireWritten();
            outputHash = hashOutputs();
            return error;
        } catch (WrongResultException e) {
            throw new WrongResultException("on " + inputs + ", " + e.getMessage());
        }
    }

    private void requireSameAsVerified() {
        requireSameInputs();
        if (hashOutputs() != outputHash) {
            throw new WrongResultException("the timed calls gave other bits than the verified one");
        }
    }

    private void requireSameInputs() {
        if (rig.hashInputs() != inputHash) {
            throw new WrongResultException("the variant changed its inputs");
        }
    }

    private int hashOutputs() {
        return Objects.hash(rig.hashC(), minima);
    }

    /** As much of the product as the rung expects to end in a moment: a few rows may say little about the rest. */
    private static double firstPilotShare(MatmulVariant variant, Shape whole, Settings settings, Budget budget) {
        double estimate = variant.estimateSeconds(whole, settings).orElse(Double.POSITIVE_INFINITY);
        return Math.max(PILOT_FLOPS / whole.flops(), budget.slice() / 4 / estimate);
    }

    private static double pilotSeconds(MatmulVariant variant, Shape pilot, Settings settings, Budget budget) {
        variant.warmUp(pilot, settings); // Fewer rows may get another kernel.
        try (MatmulJob job = variant.prepare(pilot, settings)) {
            Rig rig = Rig.of(job, pilot, true);
            rig.generate(SeededMatrix.a(pilot, 0), SeededMatrix.b(pilot, 0));
            rig.load();
            double seconds = Sampler.seconds(job::run);
            // A first call may be slow only because the code is cold, so a slow one is repeated.
            return seconds < budget.slice() / 2 ? seconds : Math.min(seconds, Sampler.seconds(job::run));
        }
    }

    /** The phases of the call that came closest to this time. */
    private static Optional<Map<String, Double>> closest(List<Map<String, Double>> calls, double seconds) {
        return calls.stream().min(Comparator.comparingDouble(phases -> {
            double all =
                    phases.values().stream().mapToDouble(Double::doubleValue).sum();
            return Math.abs(all - phases.getOrDefault(DistributedJob.START_UP, 0.0) - seconds);
        }));
    }

    private static Map<String, Double> scaled(Map<String, Double> phases, double scale) {
        Map<String, Double> whole = new LinkedHashMap<>(phases);
        whole.replaceAll((phase, seconds) -> phase.equals(DistributedJob.START_UP) ? seconds : seconds * scale);
        return whole;
    }

    private static List<Double> scaled(List<Double> samples, double scale) {
        return samples.stream().map(seconds -> seconds * scale).toList();
    }
}
