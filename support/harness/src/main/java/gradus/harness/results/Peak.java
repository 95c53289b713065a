package gradus.harness.results;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonInclude.Include;
import java.io.Serializable;
import org.jspecify.annotations.Nullable;

/**
 * The measured ceilings of float32 arithmetic and of traffic with memory. The components are JSON keys.
 *
 * @param threads on the CPU; null for a GPU's FP32 cores and its device memory
 * @param bytesPerSecond null in a file from before it was measured
 */
@JsonInclude(Include.NON_NULL)
public record Peak(
        @Positive @Nullable Integer threads,
        @Positive double gflops,
        @Positive @Nullable Double bytesPerSecond) implements Serializable {

    /** The roofline: the most GFLOP/s at so many operations a byte. */
    public double at(double intensity) {
        return bytesPerSecond == null ? gflops : Math.min(gflops, bytesPerSecond / 1e9 * intensity);
    }

    /** The operations a byte from which arithmetic is the limit. */
    public double ridge() {
        return bytesPerSecond == null ? 1 : gflops * 1e9 / bytesPerSecond;
    }
}
