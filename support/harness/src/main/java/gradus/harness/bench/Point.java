package gradus.harness.bench;

import gradus.core.Settings;
import gradus.core.Tier;
import gradus.core.Variant;
import gradus.core.Variant.Role;
import gradus.core.Variants;
import java.io.Serializable;
import java.util.List;

/** One thing to measure: a variant on an input, with so many threads (each rank's), ranks and multiprocessors. */
public record Point(String workloadId, String name, Workload.Input input, int threads, int ranks, int multiprocessors)
        implements Serializable {

    /** A count that is left to the variant. */
    public static final int OPEN = 0;

    /** A variant that does not use threads is the same point at every thread count. */
    public static Point of(Variant variant, Workload.Input input, int threads) {
        int used = Math.min(input.threads(variant, threads), variant.mostThreads());
        return new Point(variant.workload(), variant.name(), input, used, OPEN, OPEN);
    }

    /** Every variant on every input and thread count, input by input. */
    public static List<Point> grid(
            List<? extends Variant> variants, List<? extends Workload.Input> inputs, List<Integer> threads) {
        return inputs.stream()
                .flatMap(input ->
                        variants.stream().flatMap(variant -> threads.stream().map(count -> of(variant, input, count))))
                .distinct()
                .toList();
    }

    public Workload workload() {
        return Workload.named(workloadId);
    }

    public Variant variant() {
        return Variants.select(workload().variants(), List.of(name)).getFirst();
    }

    public boolean onGpu() {
        return variant().rung().tier().onGpu();
    }

    /** The sequential rungs on the same input, from the bottom up. */
    List<Point> sequential() {
        return workload().variants().stream()
                .filter(variant -> variant.role() == Role.RUNG && variant.rung().tier() == Tier.SEQUENTIAL)
                .map(variant -> of(variant, input, 1))
                .toList();
    }

    Settings applyTo(Settings common) {
        Settings own = variant().rung().tier().usesThreads() && threads != OPEN ? common.withThreads(threads) : common;
        own = ranks == OPEN ? own : own.withRanks(ranks);
        return multiprocessors == OPEN ? own : own.withMultiprocessors(multiprocessors);
    }

    @Override
    public String toString() {
        String onThreads = threads > 1 ? " on " + threads + " threads" : "";
        return name + " " + input.problem().sizes() + (ranks > 1 ? " on " + ranks + " ranks" : onThreads);
    }
}
