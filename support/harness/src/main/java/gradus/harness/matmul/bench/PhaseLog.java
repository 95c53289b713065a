package gradus.harness.matmul.bench;

import static gradus.core.matmul.DistributedJob.START_UP;

import gradus.core.Deployment;
import gradus.core.matmul.MatmulJob;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** The phases of each call of a distributed job, so that those which get reported explain the median. */
final class PhaseLog {
    private final MatmulJob job;
    private final List<Map<String, Double>> calls = new ArrayList<>();

    PhaseLog(MatmulJob job) {
        this.job = job;
    }

    /** Other jobs may be so short that keeping their phases would show in their time. */
    Runnable watching(Runnable call) {
        if (!(job instanceof Deployment.Holder)) {
            return call;
        }
        return () -> {
            call.run();
            calls.add(job.phases());
        };
    }

    /** The phases of the call that came closest to this time; empty if none was watched. */
    Optional<Map<String, Double>> closestTo(double seconds) {
        return calls.stream().min(Comparator.comparingDouble(phases -> Math.abs(timed(phases) - seconds)));
    }

    private static double timed(Map<String, Double> phases) {
        return phases.values().stream().mapToDouble(Double::doubleValue).sum() - phases.getOrDefault(START_UP, 0.0);
    }
}
