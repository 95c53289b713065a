package gradus.grading.engine;

import static gradus.grading.engine.Scoring.format;

import gradus.grading.assignment.Assignment;
import gradus.grading.assignment.Baseline;
import gradus.grading.assignment.GradedProblem;
import gradus.grading.assignment.RubricItem;
import gradus.grading.compile.ApiPolicy;
import gradus.grading.engine.Grade.Item;
import gradus.grading.engine.Grade.Observation;
import gradus.grading.engine.Grade.Outcome;
import gradus.grading.engine.Grade.Timing;
import gradus.platform.OtherPrograms;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.OptionalDouble;
import java.util.Set;

/**
 * Turns the samples taken so far into points, and into advice.
 *
 * @param cores those on which {@link TimingSamples#foreignSeconds} was counted
 */
record SpeedScore(Assignment assignment, RubricItem.Speed item, TimingSamples samples, int cores) {
    static final String SLOW = "slow";

    private static final double MOST_SPREAD = 1.25;
    private static final int FEWEST_TO_JUDGE_SPREAD = 8;

    boolean isWithin(double factor) {
        return item.isNear(samples.ratio(), factor);
    }

    Item item(Optional<String> obstacle, Set<String> uses) {
        double ratio = samples.ratio();
        double seconds = samples.ownSeconds();
        Timing timing = new Timing(
                ratio,
                seconds,
                samples.baselineSeconds(),
                assignment.problem().rate(item.shape(), seconds),
                samples.count());
        String speed = format(
                "%s, which is %.3g times the speed of %s.",
                timing.rate(), ratio, assignment.problem().describeBaseline(item.baseline()));
        List<String> feedback = new ArrayList<>();
        // Even full marks are withheld, since load may have slowed the baseline more than the submission.
        Optional<String> unfit = obstacle.or(this::noise);
        if (unfit.isPresent()) {
            feedback.add(format("As a rough guide only: %s Full marks need %.3g.", speed, item.full()));
            feedback.addAll(hints(uses, false));
            String reason = "Withheld, since " + unfit.get() + ".";
            return new Item(item.name(), 0, item.points(), Outcome.WITHHELD, reason, feedback, timing, null, null);
        }
        return Scoring.score(item, Observation.ofRatio(ratio, speed, SLOW, hints(uses, true)), timing);
    }

    /** The samples are of the stand-in, so the item's thresholds do not apply. */
    Item guide(Baseline.Absent baseline) {
        GradedProblem problem = assignment.problem();
        String guide = format(
                "As a rough guide only: %s, which is %.3g times the speed of %s.",
                problem.rate(item.shape(), samples.ownSeconds()),
                samples.ratio(),
                problem.describeBaseline(baseline.standIn()));
        return Item.withheld(item, baseline.reason() + ".").withFeedback(List.of(guide));
    }

    private Optional<String> noise() {
        OptionalDouble busy =
                OtherPrograms.inTheWay(samples.foreignSeconds, samples.wallSeconds, cores, assignment.threads());
        if (busy.isPresent()) {
            return Optional.of(format(
                    "other programs kept %.1f of this machine's %d cores busy during the timing",
                    busy.getAsDouble(), cores));
        }
        if (samples.count() >= FEWEST_TO_JUDGE_SPREAD
                && samples.baselineSpread() > MOST_SPREAD
                && isWithin(samples.baselineSpread())) {
            return Optional.of(format(
                    "this machine is too noisy: the baseline's fastest calls differ by %.0f%%",
                    100 * (samples.baselineSpread() - 1)));
        }
        return Optional.empty();
    }

    private List<String> hints(Set<String> uses, boolean coresWereFree) {
        List<String> hints = new ArrayList<>();
        int threads = assignment.threads();
        double used = Math.min(samples.coresUsed, threads);
        if (threads > 1 && coresWereFree && used > 0) {
            hints.add(format("It kept %.1f of its %d cores busy.", used, threads)
                    + (used < 0.75 * threads
                            ? " Look for work that one thread does alone, uneven shares, or a lock."
                            : ""));
        }
        double megabytes = (samples.bytesPerCall - assignment.problem().harnessBytes(item.shape())) / 1e6;
        // Packing copies the inputs once or twice. Boxing allocates for every few multiply-adds.
        if (megabytes > 1 + 4 * assignment.problem().harnessBytes(item.shape()) / 1e6) {
            boolean vectors =
                    ApiPolicy.firstMatch(uses, List.of("jdk.incubator.vector")).isPresent();
            hints.add(format("It allocates %,.0f MB in each call. ", megabytes)
                    + (vectors
                            ? "That betrays boxed vectors. Keep the species in a static final field, and vectors in local"
                                    + " variables of one small method, never in arrays or fields."
                            : "Look for arrays or boxed numbers that an inner loop makes."));
        }
        return hints;
    }
}
