package gradus.grading.engine;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;

/**
 * The timed calls of one speed item, the submission's and the baseline's, and what else was measured.
 *
 * <p>Each side's time is the mean of its few fastest calls, since warm-up, an unlucky compilation and a neighbour on the
 * host only ever add time. On a shared Zen 3, the ratios of four gradings lay 5% apart so, and 9% apart by the single
 * fastest calls. Three gradings by the median of each pair's ratio lay 43% apart.
 */
final class TimingSamples {
    private static final int FASTEST = 3;

    /** Of fewer calls than this for each that counts, some that count would still be cold. */
    private static final int CALLS_FOR_EACH = 4;

    private static final double SETTLED_SPREAD = 1.05;

    final List<Double> own = new ArrayList<>();
    final List<Double> baseline = new ArrayList<>();

    /** Of the submission, once it was warm. */
    double coresUsed, bytesPerCall;

    /** While the calls ran: the time that passed, and the CPU time that other programs took. */
    double wallSeconds, foreignSeconds;

    int count() {
        return own.size();
    }

    double ownSeconds() {
        return typicalFastest(own);
    }

    double baselineSeconds() {
        return typicalFastest(baseline);
    }

    double ratio() {
        return baselineSeconds() / ownSeconds();
    }

    /** How far apart the baseline's fastest calls are. It is the same code every time, so this measures the machine. */
    double baselineSpread() {
        return spread(baseline);
    }

    /** Whether the fastest calls of each side agree so well that more calls would hardly move the ratio. */
    boolean haveSettled() {
        return count() >= 2 * FASTEST && spread(own) <= SETTLED_SPREAD && spread(baseline) <= SETTLED_SPREAD;
    }

    private static double typicalFastest(List<Double> seconds) {
        int count = Math.clamp(seconds.size() / CALLS_FOR_EACH, 1, FASTEST);
        return seconds.stream()
                .mapToDouble(Double::doubleValue)
                .sorted()
                .limit(count)
                .average()
                .orElseThrow();
    }

    private static double spread(List<Double> seconds) {
        return seconds.stream().sorted().limit(FASTEST).toList().getLast() / Collections.min(seconds);
    }
}
