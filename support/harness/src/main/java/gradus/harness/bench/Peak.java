package gradus.harness.bench;

import gradus.core.GpuCeiling;
import gradus.core.Settings;
import java.io.Serializable;
import java.time.Duration;
import java.util.Optional;
import java.util.ServiceLoader;

/**
 * The measured ceilings of so many CPU threads: float32 arithmetic, and traffic with main memory. The components are
 * JSON keys.
 */
public record Peak(int threads, double gflops, double bytesPerSecond) implements Serializable {
    private static final Duration LIMIT = Duration.ofMinutes(2);

    /** The same for one GPU's FP32 cores and its device memory. */
    public record OfGpu(double gflops, double bytesPerSecond) implements Serializable {}

    /** Empty if it cannot be measured here. */
    public static Optional<Peak> measure(int threads) {
        return inFork(() -> new Peak(threads, CpuPeak.gflops(threads), CpuBandwidth.bytesPerSecond(threads)));
    }

    public static Optional<OfGpu> measureGpu(Settings settings) {
        return inFork(() -> {
            GpuCeiling gpu = ServiceLoader.load(GpuCeiling.class).findFirst().orElseThrow();
            return new OfGpu(gpu.gflops(settings), gpu.bytesPerSecond(settings));
        });
    }

    private static <T extends Serializable> Optional<T> inFork(Fork.Task<T> task) {
        return Optional.ofNullable(Fork.call(task, LIMIT).value());
    }
}
