package gradus.grading.engine;

import gradus.grading.assignment.RubricItem;
import gradus.grading.engine.Grade.Item;
import gradus.grading.engine.Grade.Outcome;
import gradus.grading.engine.Grade.Timing;
import gradus.harness.results.Statistics;
import java.util.ArrayList;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.function.Supplier;

/**
 * How long each speed item's baseline has lately taken in this batch. A slow spell of the host can cover a whole timing
 * evenly, so that nothing within it looks like noise. One gave a single thread 0.80 of a two-thread baseline.
 */
final class BaselineDrift {
    private static final double MOST_SLOWDOWN = 1.15;
    private static final int ATTEMPTS = 3;
    private static final int FEWEST_KNOWN = 3;

    /** So that a machine which stays slower sets a new pace. */
    private static final int REMEMBERED = 25;

    private final IdentityHashMap<RubricItem.Speed, List<Double>> baselines = new IdentityHashMap<>();

    /** Times afresh while the baseline is so much slower than usual that it could change the points. */
    Item steady(RubricItem.Speed item, Supplier<Item> test) {
        List<Double> recent = baselines.computeIfAbsent(item, _ -> new ArrayList<>());
        for (int attempt = 1; ; attempt++) {
            Item result = test.get();
            Timing timing = result.timing();
            if (timing == null || result.outcome() == Outcome.WITHHELD) {
                return result;
            }
            double slowdown = recent.size() < FEWEST_KNOWN ? 1 : timing.baselineSeconds() / Statistics.median(recent);
            recent.add(timing.baselineSeconds());
            if (recent.size() > REMEMBERED) {
                recent.removeFirst();
            }
            if (slowdown <= MOST_SLOWDOWN || !item.isNear(timing.ratio(), slowdown)) {
                return result;
            }
            if (attempt == ATTEMPTS) {
                String reason = "this machine is in a slow spell: the baseline took " + Math.round(100 * (slowdown - 1))
                        + "% longer than for other submissions.";
                return Item.withheld(item, reason);
            }
        }
    }
}
