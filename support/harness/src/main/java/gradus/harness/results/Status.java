package gradus.harness.results;

import com.fasterxml.jackson.annotation.JsonValue;
import java.util.Locale;

/** How a variant's check or measurement ended. */
public enum Status {
    OK,
    /** It cannot run here. Never a pass. */
    SKIPPED,
    FAILED;

    @JsonValue
    @Override
    public String toString() {
        return name().toLowerCase(Locale.ROOT);
    }
}
