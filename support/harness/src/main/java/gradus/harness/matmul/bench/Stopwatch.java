package gradus.harness.matmul.bench;

import gradus.core.Deployment;
import gradus.core.DistributedVariant;
import gradus.core.Settings;
import gradus.core.matmul.DistributedJob;
import gradus.core.matmul.MatmulJob;
import gradus.core.matmul.MatmulVariant;
import gradus.core.matmul.Shape;
import gradus.harness.bench.Budget;
import gradus.harness.bench.Sampler;
import gradus.harness.bench.Statistics;
import gradus.harness.matmul.Probe;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ThreadLocalRandom;

/** Verifies one variant at one size, then times it, then checks what the timed calls left behind. */
final class Stopwatch {
    /** The first pilot run, which even the triple loop ends in a moment. */
    private static final double PILOT_FLOPS = 1e7;

    private static final int PILOT_GROWTH = 16;

    private Stopwatch() {}

    static Measurement measure(MatmulVariant asked, Shape whole, Settings settings, long seed, Budget budget) {
        asked.requireAvailable(settings);
        MatmulVariant variant = asked.resolve(whole, settings);
        variant.warmUp(settings);
        // Fewer rows would change a grid of ranks, and leave its messages as long, so they would say nothing.
        Shape shape = variant instanceof DistributedVariant ? whole : affordable(variant, whole, settings, budget);
        double scale = (double) whole.m() / shape.m();
        try (MatmulJob job = variant.prepare(shape, settings)) {
            Rig rig = new Rig(job, shape, variant.accuracy());
            // Only a variant that was asked for by name keeps its data on the device: auto pays for its transfers.
            boolean resident = asked.rung().tier().onGpu();
            Runnable firstRoute = resident ? rig::loadRunFetch : rig::multiply;
            for (Probe probe : List.of(Probe.INTEGERS, Probe.MANTISSA)) {
                rig.verify(probe, ThreadLocalRandom.current().nextLong(), firstRoute);
            }
            double error = rig.verify(Probe.UNIFORM, seed, firstRoute);

            // Only whole calls: on resident data, distribution would seem to cost nothing.
            PhaseLog log = new PhaseLog(job);
            Runnable wholeCall = log.watching(rig::multiply);
            List<Double> samples = Sampler.sample(resident ? rig::run : wholeCall, budget);
            job.fetch();
            rig.requireSameAsVerified();
            Map<String, Double> phases = job.phases();

            List<Double> endToEnd = List.of();
            if (resident) {
                rig.verifyAgain(rig::multiply);
                endToEnd = Sampler.sample(wholeCall, new Budget(budget.seconds() / 3));
                rig.requireSameAsVerified();
            }
            phases = log.closestTo(Statistics.median(resident ? endToEnd : samples))
                    .orElse(phases);
            return new Measurement(
                    variant.name(),
                    shape.m(),
                    scaled(samples, scale),
                    scaled(endToEnd, scale),
                    error,
                    scaled(phases, scale),
                    job.detail().orElse(null),
                    job.fallback().orElse(null),
                    variant.warning().orElse(null),
                    Deployment.of(job).orElse(null));
        }
    }

    /**
     * The whole shape if the budget allows, else as many of its rows as it does. Fewer rows leave B, and with it the
     * cache behaviour, as they are, which a smaller square would not.
     */
    private static Shape affordable(MatmulVariant variant, Shape whole, Settings settings, Budget budget) {
        double rowFlops = whole.flops() / whole.m();
        for (long rows = (long) Math.ceil(PILOT_FLOPS / rowFlops); rows < whole.m(); ) {
            Shape pilot = new Shape((int) rows, whole.n(), whole.k());
            double seconds = pilotSeconds(variant, pilot, settings, budget);
            if (seconds * whole.m() / rows <= budget.longestCall()) {
                break;
            }
            if (seconds >= budget.slice() / 2) {
                return pilot;
            }
            rows *= Math.clamp((long) (budget.slice() / seconds), 2, PILOT_GROWTH);
        }
        return whole;
    }

    private static double pilotSeconds(MatmulVariant variant, Shape pilot, Settings settings, Budget budget) {
        try (MatmulJob job = variant.prepare(pilot, settings)) {
            Rig rig = new Rig(job, pilot, variant.accuracy());
            rig.load(Probe.UNIFORM, 0);
            double seconds = Sampler.seconds(rig::run);
            // A first call may be slow for being first, so it never condemns a variant alone.
            return seconds < budget.slice() / 2 ? seconds : Math.min(seconds, Sampler.seconds(rig::run));
        }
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
