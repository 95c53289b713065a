package gradus.harness.ep.bench;

import gradus.core.ep.layer.Links;
import java.io.Serializable;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What one JVM found out about a variant that proved right.
 *
 * @param tokens the most that a rank really sent; the rounds are scaled up from them to the whole batch
 */
record EpMeasurement(
        int tokens,
        List<Round> rounds,
        @Nullable String detail,
        @Nullable String warning,
        @Nullable Links links) implements Serializable {

    /** With the rounds of another JVM's measurement of the same thing. */
    EpMeasurement pooled(EpMeasurement other) {
        List<Round> both = Stream.concat(rounds.stream(), other.rounds.stream()).toList();
        return new EpMeasurement(Math.min(tokens, other.tokens), both, detail, warning, links);
    }
}
