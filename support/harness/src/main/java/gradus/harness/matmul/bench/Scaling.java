package gradus.harness.matmul.bench;

import static gradus.core.matmul.DistributedJob.COMPUTE;

import gradus.core.DistributedVariant;
import gradus.core.Settings;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;

/** Turns the measured series of a rank sweep into models. They share one ping-pong, as they share one transport. */
public final class Scaling {
    private Scaling() {}

    /** A model for each series with two runs or more that went well. */
    public static List<ScalingModel> models(
            MatmulBench bench, List<List<Point>> series, boolean weak, Settings settings) {
        List<ScalingModel> models = new ArrayList<>();
        MessageCost network = null;
        for (List<Point> points : series) {
            List<ScalingModel.Run> runs = points.stream()
                    .flatMap(point -> run(bench.result(point)).stream())
                    .toList();
            if (runs.size() > 1 && points.getFirst().variant() instanceof DistributedVariant variant) {
                network = network != null ? network : MessageCost.fit(variant.pingPong(settings));
                models.add(ScalingModel.of(variant, runs, weak, network));
            }
        }
        return models;
    }

    private static Optional<ScalingModel.Run> run(MatmulResult result) {
        MatmulResult.Timing timing = result.timing();
        if (timing == null || result.deployment() == null) {
            return Optional.empty();
        }
        double seconds = Objects.requireNonNullElse(timing.endToEndSeconds(), timing.medianSeconds());
        double compute = Math.min(timing.phases().getOrDefault(COMPUTE, seconds), seconds);
        return Optional.of(new ScalingModel.Run(result.shape(), result.deployment(), seconds, compute));
    }
}
