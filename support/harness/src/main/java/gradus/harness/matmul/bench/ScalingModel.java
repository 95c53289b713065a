package gradus.harness.matmul.bench;

import com.fasterxml.jackson.annotation.JsonUnwrapped;
import gradus.core.Deployment;
import gradus.core.matmul.DistributedVariant;
import gradus.core.matmul.DistributedVariant.Work;
import gradus.core.matmul.Matrix;
import gradus.core.matmul.Shape;
import gradus.harness.results.Positive;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A model of one series of runs: the busiest rank's arithmetic at a fixed rate, plus its messages, with no overlap. The
 * rate comes from the run on the fewest ranks and the network from a ping-pong, so the other runs put it to the test.
 * The components are JSON keys.
 */
public record ScalingModel(
        String variant,
        String scaling,
        @Nullable String transport,
        int threadsPerRank,
        double gflopsPerRank,
        @JsonUnwrapped MessageCost network,
        List<Prediction> predictions) {

    /** The runs that it predicts, as multiples of the largest that was measured. */
    private static final List<Integer> BEYOND = List.of(2, 4, 16);

    /** One measured run. On GPUs its time is end to end, since resident data needs no messages. */
    record Run(Shape shape, Deployment deployment, double seconds, double computeSeconds) {}

    /**
     * One rank count. The last two are null unless it was measured.
     *
     * @param efficiency the rate of each core or GPU over that in the first run; the model's if it was not measured
     * @param error the model's time over the measured one, less 1
     */
    public record Prediction(
            @Positive int ranks,
            @Positive int m,
            @Positive int n,
            @Positive int k,
            @Positive double modelSeconds,
            @Positive double efficiency,
            @Nullable Double measuredSeconds,
            @Nullable Double error) {}

    /** The runs are in ascending order of ranks. */
    static ScalingModel of(DistributedVariant variant, List<Run> runs, boolean weak, MessageCost network) {
        Run first = runs.getFirst(), last = runs.getLast();
        Work firstWork = variant.work(first.shape, first.deployment.ranks());
        double ownSeconds = Math.max(first.seconds - network.seconds(firstWork), first.computeSeconds);
        double rate = firstWork.flops() * first.deployment.crowding() / ownSeconds;
        double firstRatePerUnit = first.shape.flops() / first.seconds / units(first.deployment);

        List<Prediction> predictions = new ArrayList<>();
        for (Run run : runs) {
            Work work = variant.work(run.shape, run.deployment.ranks());
            // Ranks that share a core or a GPU take turns on it.
            double seconds = (work.flops() / rate) * run.deployment.crowding() + network.seconds(work);
            double efficiency = run.shape.flops() / run.seconds / units(run.deployment) / firstRatePerUnit;
            predictions.add(prediction(run.deployment.ranks(), run.shape, seconds, efficiency, run.seconds));
        }
        for (int factor : BEYOND) {
            int ranks = last.deployment.ranks() * factor;
            long m = (long) last.shape.m() * (weak ? factor : 1);
            if (m * Math.max(last.shape.n(), last.shape.k()) <= Matrix.MAX_CELLS) {
                Shape shape = new Shape((int) m, last.shape.n(), last.shape.k());
                Work work = variant.work(shape, ranks);
                double seconds = work.flops() / rate + network.seconds(work);
                double units = (double) ranks * last.deployment.threadsPerRank();
                predictions.add(
                        prediction(ranks, shape, seconds, shape.flops() / seconds / units / firstRatePerUnit, null));
            }
        }
        return new ScalingModel(
                variant.name(),
                weak ? "weak" : "strong",
                first.deployment.transport(),
                first.deployment.threadsPerRank(),
                rate / 1e9,
                network,
                predictions);
    }

    private static Prediction prediction(
            int ranks, Shape shape, double seconds, double efficiency, @Nullable Double measured) {
        Double error = measured == null ? null : seconds / measured - 1;
        return new Prediction(ranks, shape.m(), shape.n(), shape.k(), seconds, efficiency, measured, error);
    }

    private static int units(Deployment deployment) {
        return deployment.gpus() > 0 ? deployment.gpus() : deployment.cores();
    }
}
