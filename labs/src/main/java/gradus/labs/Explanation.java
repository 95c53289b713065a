package gradus.labs;

import gradus.harness.results.Estimate;
import java.util.List;
import java.util.Locale;
import java.util.stream.Stream;

/**
 * What a measurement means.
 *
 * @param shown whether the effect that the lab is about was clear in it
 */
public record Explanation(boolean shown, List<String> paragraphs) {
    /** From this factor on, a class sees that one bar is longer than another. */
    private static final double VISIBLE_FACTOR = 1.1;

    static Explanation shown(String... paragraphs) {
        return new Explanation(true, List.of(paragraphs));
    }

    static Explanation notShown(String seen, String why) {
        return new Explanation(false, List.of("The effect did not show. " + seen, why));
    }

    /**
     * Says what was seen, and whether it shows that one figure is larger than another. If not, it gives the test that
     * failed, so that the words never seem to deny what the picture shows.
     */
    static Explanation compare(String seen, Estimate larger, Estimate smaller) {
        double factor = larger.over(smaller);
        if (larger.isClearlyAbove(smaller)) {
            return shown(seen);
        }
        if (factor < VISIBLE_FACTOR) {
            return notShown(
                    seen,
                    factor > 1 / VISIBLE_FACTOR
                            ? "So small a difference may be only noise."
                            : "The figures differ in the other direction, perhaps through noise.");
        }
        String doubt = factor < Estimate.CLEAR_FACTOR
                ? text("a lab takes a difference for more than noise only from %.2f on.", Estimate.CLEAR_FACTOR)
                : text(
                        "the runs varied too much to be sure: %s overlaps %s. A larger --budget narrows these 95%% intervals.",
                        range(larger), range(smaller));
        String verdict =
                text("That factor of %.2f points the expected way, but %s", Math.floor(100 * factor) / 100, doubt);
        return new Explanation(false, List.of(seen, verdict));
    }

    private static String range(Estimate estimate) {
        return text(estimate.high() < 10 ? "%.2f to %.2f" : "%,.1f to %,.1f", estimate.low(), estimate.high());
    }

    /** Adds what another comparison showed. */
    Explanation and(Explanation other) {
        return new Explanation(
                shown || other.shown,
                Stream.concat(paragraphs.stream(), other.paragraphs.stream()).toList());
    }

    Explanation and(String paragraph) {
        return and(new Explanation(false, List.of(paragraph)));
    }

    /** Formats the same in any locale. */
    @SuppressWarnings("AnnotateFormatMethod") // The annotation is not on the class path; the tests use every format.
    static String text(String format, Object... values) {
        return String.format(Locale.ROOT, format, values);
    }
}
