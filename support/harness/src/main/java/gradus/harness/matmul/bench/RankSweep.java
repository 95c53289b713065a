package gradus.harness.matmul.bench;

import gradus.core.BadInputException;
import gradus.core.DistributedVariant;
import gradus.core.Settings;
import gradus.core.matmul.Shape;
import java.util.List;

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
        if (!(point.variant() instanceof DistributedVariant)) {
            Shape shape = shape(point.shape(), threads.size() > 1 ? point.threads() : 1);
            return List.of(List.of(new Point(point.name(), shape, point.threads(), point.ranks())));
        }
        List<Integer> counts = ranks.isEmpty() ? List.of(Point.OPEN) : ranks;
        return threadsPerRank(point).stream()
                .map(each -> counts.stream()
                        .map(count -> new Point(point.name(), shape(point.shape(), count), each, count))
                        .toList())
                .toList();
    }

    private Shape shape(Shape given, int count) {
        return weak && count > 1 ? Shape.parse((long) given.m() * count + "x" + given.n() + "x" + given.k()) : given;
    }

    /** A rank is the same size all along a series. Otherwise every run would have all the cores, and nothing scale. */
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
