package gradus.harness.results;

import com.fasterxml.jackson.annotation.JsonValue;
import gradus.core.Words;

/** How a variant's check or measurement ended. */
public enum Status {
    OK,
    /** It cannot run here. Never a pass. */
    SKIPPED,
    FAILED;

    @JsonValue
    @Override
    public String toString() {
        return Words.of(this);
    }
}
