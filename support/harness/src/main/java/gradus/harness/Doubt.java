package gradus.harness;

import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.annotation.JsonValue;
import gradus.core.Words;
import java.util.List;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/**
 * Why a result that passed its check may still not be what the user wants. In JSON it is the word for its kind.
 *
 * @param message one or two sentences that name the cause
 */
public record Doubt(Kind kind, String message) {

    /** The causes, of which {@link #ROUNDING}, {@link #UNDERFLOW} and {@link #UNCHECKED} void the verdict. */
    public enum Kind {
        /** So many terms that the worst-case limit admits any answer. */
        EMPTY_LIMIT,
        /** The rounding errors of a long sum have added up. */
        ROUNDING,
        /** The results are too small for float32. */
        UNDERFLOW,
        /** Terms nearly cancel, which magnifies errors that are small beside them. */
        CANCELLATION,
        /** Some results overflowed, or are not numbers, and so were exempt. */
        OVERFLOW,
        /** All of them were exempt. */
        UNCHECKED,
        /** The inputs changed when they were read. */
        INPUT_LOSS
    }

    @SuppressWarnings("AnnotateFormatMethod") // Its annotation is not on the class path.
    public Doubt(Kind kind, String format, Object... figures) {
        this(kind, String.format(Locale.ROOT, format, figures));
    }

    /** Whether a result with these doubts may be called verified. */
    public static boolean allowVerdict(List<Doubt> doubts) {
        return doubts.stream()
                .noneMatch(doubt ->
                        List.of(Kind.ROUNDING, Kind.UNDERFLOW, Kind.UNCHECKED).contains(doubt.kind));
    }

    public static Doubt ofInput(String warning) {
        return new Doubt(Kind.INPUT_LOSS, warning + " The check used the values as they were read.");
    }

    /** All their sentences as one remark; null if there are none. */
    public static @Nullable String remark(List<Doubt> doubts) {
        return doubts.isEmpty() ? null : doubts.stream().map(Doubt::message).collect(joining(" "));
    }

    @JsonValue
    public String word() {
        return Words.of(kind);
    }
}
