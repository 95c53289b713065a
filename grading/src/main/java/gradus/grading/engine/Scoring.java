package gradus.grading.engine;

import static java.util.stream.Collectors.joining;
import static org.apache.commons.codec.digest.DigestUtils.sha256Hex;

import gradus.grading.assignment.Assignment;
import gradus.grading.assignment.RubricItem;
import gradus.grading.engine.Grade.Item;
import gradus.grading.engine.Grade.Observation;
import gradus.grading.engine.Grade.Outcome;
import gradus.grading.engine.Grade.Timing;
import gradus.grading.sandbox.SandboxLimits;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/** Turns what was observed into points. Nothing here runs a submission, so a stored grade can be scored again. */
public final class Scoring {
    private Scoring() {}

    /**
     * A digest of the parts of an assignment that decide what is run, with its problem file. Titles, names, points, thresholds, comments and
     * items that are marked by hand play no part in it.
     */
    public static String runDigest(Assignment assignment) {
        if (!assignment.parts().isEmpty()) {
            // A stored grade's items are matched by their order, which runs across the parts.
            List<List<Object>> order = assignment.rubric().stream()
                    .filter(item -> !(item instanceof RubricItem.Manual))
                    .map(item -> assignment.parts().stream()
                            .filter(part -> part.rubric().contains(item))
                            .<Object>map(Scoring::runDigest)
                            .toList())
                    .toList();
            return sha256Hex(order.toString());
        }
        SandboxLimits limits = assignment.limits();
        return sha256Hex(List.of(
                                assignment.api().name(),
                                assignment.entry(),
                                assignment.threads(),
                                assignment.ranks(),
                                assignment.allow(),
                                assignment.deny(),
                                List.of(
                                        limits.call(),
                                        limits.total(),
                                        limits.timing(),
                                        limits.memoryMb(),
                                        limits.processes(),
                                        limits.outputKb()),
                                assignment.rubric().stream()
                                        .map(RubricItem::runSettings)
                                        .filter(settings -> !settings.isEmpty())
                                        .toList())
                        .toString()
                + assignment.files().entrySet().stream().map(Object::toString).collect(joining()));
    }

    /** The grade under an assignment that has the same {@link #runDigest} as the one that it was made with. */
    public static Grade rescore(Grade grade, Assignment assignment) {
        Iterator<Item> stored = grade.items().stream()
                .filter(item -> item.outcome() != Outcome.UNMARKED)
                .iterator();
        List<Item> items = new ArrayList<>();
        for (RubricItem item : assignment.rubric()) {
            items.add(item instanceof RubricItem.Manual manual ? Item.unmarked(manual) : rescore(stored.next(), item));
        }
        return new Grade(items, grade.fault(), grade.protections());
    }

    static Item score(RubricItem.Scaled item, Observation seen, @Nullable Timing timing) {
        double ratio = seen.measures().getOrDefault(Observation.RATIO, 0.0);
        if (ratio >= item.full()) {
            return observed(item, item.points(), null, List.of(), seen, timing);
        }
        double earned = Math.floor(10 * item.pointsAt(ratio)) / 10;
        List<String> feedback = new ArrayList<>(List.of(nextPoints(item, ratio, earned)));
        feedback.addAll(seen.hints());
        return observed(item, earned, seen.mistake(), feedback, seen, timing);
    }

    /** It has passed if there is no mistake. */
    static Item observed(
            RubricItem item,
            double earned,
            @Nullable String mistake,
            List<String> feedback,
            Observation seen,
            @Nullable Timing timing) {
        Outcome outcome = mistake == null ? Outcome.PASSED : Outcome.PARTIAL;
        return new Item(item.name(), earned, item.points(), outcome, seen.summary(), feedback, timing, mistake, seen);
    }

    private static Item rescore(Item old, RubricItem item) {
        Observation seen = observationOf(old);
        if (seen != null && item instanceof RubricItem.Scaled scaled) {
            return score(scaled, seen, old.timing());
        }
        if (seen != null && item instanceof RubricItem.Messages messages) {
            return MessageItem.score(messages, seen);
        }
        double earned = old.outcome() == Outcome.PASSED ? item.points() : 0;
        return new Item(
                item.name(),
                earned,
                item.points(),
                old.outcome(),
                old.reason(),
                old.feedback(),
                old.timing(),
                old.mistake(),
                null);
    }

    /** A grade of format 1 has only its timing, and feedback whose first paragraph is about the thresholds. */
    private static @Nullable Observation observationOf(Item item) {
        Timing timing = item.timing();
        if (item.observation() != null || timing == null || item.outcome() == Outcome.WITHHELD) {
            return item.observation();
        }
        return Observation.ofRatio(
                timing.ratio(),
                item.reason(),
                SpeedScore.SLOW,
                item.feedback().stream().skip(1).toList());
    }

    private static String nextPoints(RubricItem.Scaled item, double ratio, double earned) {
        if (!(item instanceof RubricItem.Speed)) {
            return format("Points begin at %.3g, and full marks need %.3g.", item.zero(), item.full());
        }
        double next = Math.floor(earned) + Math.ceil(item.points() / 10);
        String full = format("Full marks need %.3g times, so %s.", item.full(), faster(item.full() / ratio));
        if (ratio <= item.zero()) {
            return format("Points begin at %.3g times, so %s. %s", item.zero(), faster(item.zero() / ratio), full);
        }
        return next >= item.points()
                ? full
                : format(
                        "%.0f points need %.3g times, so %s. %s",
                        next, item.ratioFor(next), faster(item.ratioFor(next) / ratio), full);
    }

    private static String faster(double factor) {
        return factor < 2
                ? format("%.0f%% faster", Math.ceil(100 * (factor - 1)))
                : format("%.1f times as fast", factor);
    }

    @SuppressWarnings("AnnotateFormatMethod") // The annotation would be a dependency of its own.
    static String format(String pattern, Object... values) {
        return String.format(Locale.ROOT, pattern, values);
    }
}
