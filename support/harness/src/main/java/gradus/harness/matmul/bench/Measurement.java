package gradus.harness.matmul.bench;

import gradus.core.Deployment;
import java.io.Serializable;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What one JVM found out about a variant that proved right.
 *
 * @param variant the one that did the work, which is another only for {@code auto}
 * @param rows the rows of A and C that were really computed; the samples are scaled up from them to m
 * @param endToEndSamples from arrays to arrays; empty where {@code samples} already are
 */
record Measurement(
        String variant,
        int rows,
        List<Double> samples,
        List<Double> endToEndSamples,
        double error,
        Map<String, Double> phases,
        @Nullable String detail,
        @Nullable String fallback,
        @Nullable String warning,
        @Nullable Deployment deployment)
        implements Serializable {

    /** With the samples of another JVM's measurement of the same thing. */
    Measurement pooled(Measurement other) {
        return new Measurement(
                variant,
                Math.min(rows, other.rows),
                Stream.concat(samples.stream(), other.samples.stream()).toList(),
                Stream.concat(endToEndSamples.stream(), other.endToEndSamples.stream())
                        .toList(),
                Math.max(error, other.error),
                phases,
                detail,
                fallback,
                warning,
                deployment);
    }
}
