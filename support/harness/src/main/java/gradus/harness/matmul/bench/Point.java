package gradus.harness.matmul.bench;

import gradus.core.DistributedVariant;
import gradus.core.Settings;
import gradus.core.matmul.Matmul;
import gradus.core.matmul.MatmulVariant;
import gradus.core.matmul.Shape;
import gradus.harness.bench.Budget;
import gradus.harness.bench.Fork;
import gradus.harness.bench.Fork.Reply;
import java.io.Serializable;
import java.time.Duration;
import java.util.Optional;

/** One thing to measure: a variant at a size, on so many threads, which are each rank's if there are ranks. */
public record Point(String name, Shape shape, int threads, int ranks) implements Serializable {
    /** A count that is left to the variant. */
    static final int OPEN = 0;

    /** A distributed run is never cut short, so its deadline allows for six calls on one slow core. */
    private static final double SLOWEST_FLOPS_PER_SECOND = 1e9;

    /**
     * A variant that does not use threads is the same point at every thread count. One that has ranks shares out the
     * cores itself, unless a {@link RankSweep} says otherwise.
     */
    public static Point of(MatmulVariant variant, Shape shape, int threads) {
        int own = variant instanceof DistributedVariant ? OPEN : threads;
        return new Point(variant.name(), shape, variant.rung().tier().usesThreads() ? own : 1, OPEN);
    }

    MatmulVariant variant() {
        return Matmul.variant(name);
    }

    boolean onGpu() {
        return variant().rung().tier().onGpu();
    }

    Settings settings(Settings common) {
        Settings settings =
                variant().rung().tier().usesThreads() && threads != OPEN ? common.withThreads(threads) : common;
        return ranks == OPEN ? settings : settings.withRanks(ranks);
    }

    /** Verifies and times this point in a JVM of its own, unless only this one can reach its ranks. */
    Reply<Measurement> measure(Settings common, long seed, Budget budget) {
        Settings settings = settings(common);
        Optional<String> obstacle = variant().obstacle(settings);
        if (obstacle.isPresent()) {
            return Reply.skipped(obstacle.get());
        }
        Measure task = new Measure(this, settings, seed, budget);
        Duration deadline = budget.deadline(shape.bytes());
        if (variant() instanceof DistributedVariant distributed) {
            return distributed.isTiedToThisJvm()
                    ? Fork.attempt(task)
                    : Fork.call(task, deadline.plusSeconds((long) (shape.flops() / SLOWEST_FLOPS_PER_SECOND)));
        }
        return Fork.call(task, deadline);
    }

    @Override
    public String toString() {
        String onThreads = threads > 1 ? " on " + threads + " threads" : "";
        return name + " " + shape + (ranks > 1 ? " on " + ranks + " ranks" : onThreads);
    }

    private record Measure(Point point, Settings settings, long seed, Budget budget) implements Fork.Task<Measurement> {
        @Override
        public Measurement run() {
            return Stopwatch.measure(point.variant(), point.shape, settings, seed, budget);
        }
    }
}
