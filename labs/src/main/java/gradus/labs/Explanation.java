package gradus.labs;

import java.util.List;
import java.util.Locale;
import java.util.stream.Stream;

/**
 * What a measurement means.
 *
 * @param shown whether the effect that the lab is about was clear in it
 */
public record Explanation(boolean shown, List<String> paragraphs) {
    static final String NOISE = "The difference is too small here, or within the noise. Close other programs, or give"
            + " the lab a larger --budget.";

    static Explanation shown(String... paragraphs) {
        return new Explanation(true, List.of(paragraphs));
    }

    static Explanation notShown(String seen, String why) {
        return new Explanation(false, List.of("The effect did not show. " + seen, why));
    }

    Explanation and(String paragraph) {
        return new Explanation(
                shown, Stream.concat(paragraphs.stream(), Stream.of(paragraph)).toList());
    }

    /** Formats the same in any locale. */
    @SuppressWarnings("AnnotateFormatMethod") // The annotation is not on the class path; the tests use every format.
    static String text(String format, Object... values) {
        return String.format(Locale.ROOT, format, values);
    }
}
