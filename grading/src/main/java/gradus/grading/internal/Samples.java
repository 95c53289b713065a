package gradus.grading.internal;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;

/**
 * The timed calls of one speed item, the submission's and the baseline's, and what else was measured.
 *
 * <p>Each side's time is that of its fastest call, since warm-up, an unlucky compilation and a neighbour on the host
 * only ever add time. On a shared Zen 3, three gradings gave ratios of 2.22 to 2.29 so, and 1.70 to 2.43 by medians.
 */
final class Samples {
    /** The fastest call is believed as far as this many come near it. */
    private static final int WITNESSES = 3;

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
        return Collections.min(own);
    }

    double baselineSeconds() {
        return Collections.min(baseline);
    }

    double ratio() {
        return baselineSeconds() / ownSeconds();
    }

    /** The ratio without the benefit of the submission's luckiest calls. */
    double cautiousRatio() {
        return baselineSeconds() / witnessed(own);
    }

    /** How far apart the baseline's fastest calls are. It is the same code every time, so this measures the machine. */
    double baselineSpread() {
        return witnessed(baseline) / baselineSeconds();
    }

    private static double witnessed(List<Double> seconds) {
        return seconds.stream().sorted().limit(WITNESSES).toList().getLast();
    }
}
