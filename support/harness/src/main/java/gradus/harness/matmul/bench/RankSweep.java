package gradus.harness.matmul.bench;

import gradus.core.BadInputException;
import gradus.core.Memory;
import gradus.core.Settings;
import gradus.core.matmul.DistributedJob;
import gradus.core.matmul.DistributedVariant;
import gradus.core.matmul.Shape;
import gradus.harness.bench.Bench;
import gradus.harness.bench.Point;
import gradus.harness.results.Result;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/**
 * The rank counts and threads per rank at which to measure the distributed variants.
 *
 * @param ranks empty leaves the count to each variant
 * @param threads empty shares out the cores
 * @param weak whether a size is one worker's, so that A and C get more rows with each rank; or with each thread, where
 *     a variant has no ranks
 */
public record RankSweep(List<Integer> ranks, List<Integer> threads, boolean weak) {

    public RankSweep {
        ranks.forEach(Settings.defaults()::withRanks);
        ranks = ranks.stream().distinct().sorted().toList();
        threads = threads.stream().distinct().toList();
        if (weak && ranks.size() < 2 && threads.size() < 2) {
            throw new BadInputException(
                    "Weak scaling compares counts of threads or ranks. Give several, as in --threads 1,2,4 or --ranks 1,2,4.");
        }
    }

    /** The points that stand for this one: a series over the rank counts for each thread count. */
    public List<List<Point>> series(Point point) {
        if (!point.variant().traits().distributed()) {
            Point scaled = at(point, threads.size() > 1 ? point.threads() : 1, point.threads(), Point.OPEN);
            // Refuses a size that cannot fit before any work is done. Ranks check their own memory.
            Memory.requireHeap(
                    "A " + scaled.input().problem().sizes() + " product",
                    scaled.input().bytes(point.variant()));
            return List.of(List.of(scaled));
        }
        List<Integer> counts = ranks.isEmpty() ? List.of(Point.OPEN) : ranks;
        return threadsPerRank(point).stream()
                .map(each -> counts.stream()
                        .map(count -> at(point, count, each, count))
                        .toList())
                .toList();
    }

    /** A model for each series with two runs or more that went well. They share one ping-pong, as they share a transport. */
    public List<ScalingModel> models(Bench bench, List<List<Point>> series) {
        List<ScalingModel> models = new ArrayList<>();
        MessageCost cost = null;
        for (List<Point> points : series) {
            List<ScalingModel.Run> runs = points.stream()
                    .map(bench::result)
                    .filter(Result::ok)
                    .flatMap(result -> run(result).stream())
                    .toList();
            if (runs.size() > 1 && points.getFirst().variant() instanceof DistributedVariant variant) {
                cost = cost != null ? cost : MessageCost.fit(variant.pingPong(bench.settings()));
                models.add(ScalingModel.of(variant, runs, weak, cost));
            }
        }
        return models;
    }

    private static Optional<ScalingModel.Run> run(Result result) {
        double seconds = result.endToEndSeconds().median();
        double compute =
                Math.min(MatmulDetails.of(result).phases().getOrDefault(DistributedJob.COMPUTE, seconds), seconds);
        Shape shape = ((SeededProduct) result.problem()).shape();
        return Optional.ofNullable(result.measurement().deployment())
                .map(ranks -> new ScalingModel.Run(shape, ranks, seconds, compute));
    }

    private Point at(Point point, int workers, int threadsEach, int rankCount) {
        SeededProduct given = (SeededProduct) point.input();
        SeededProduct problem = weak && workers > 1
                ? new SeededProduct(
                        Shape.parse((long) given.m() * workers + "x" + given.n() + "x" + given.k()), given.inputs())
                : given;
        return new Point(point.workloadId(), point.name(), problem, threadsEach, rankCount, Point.OPEN);
    }

    /** Every run of a series has as many threads a rank. Otherwise each would use all cores, and show no scaling. */
    private List<Integer> threadsPerRank(Point point) {
        if (point.onGpu()) {
            return List.of(1);
        }
        if (!threads.isEmpty()) {
            return threads;
        }
        return List.of(
                ranks.size() < 2 ? Point.OPEN : Math.max(1, Settings.defaults().threads() / ranks.getLast()));
    }
}
