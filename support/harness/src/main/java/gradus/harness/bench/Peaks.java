package gradus.harness.bench;

import gradus.core.GpuCeiling;
import gradus.core.Memory;
import gradus.core.Settings;
import gradus.harness.results.Peak;
import java.time.Duration;
import java.util.Optional;
import java.util.ServiceLoader;

/** Measures the ceilings of the hardware, each in a JVM of its own. A ceiling that cannot be measured here is empty. */
final class Peaks {
    private static final Duration LIMIT = Duration.ofMinutes(2);
    private static final long FEWEST_BYTES = 512L << 20;
    private static final long BYTES_PER_THREAD = 64L << 20;
    private static final int ROUNDS = 4;

    private Peaks() {}

    static Optional<Peak> ofCpu(int threads) {
        return inFork(() -> new Peak(threads, CpuPeak.gflops(threads), cpuBytesPerSecond(threads)));
    }

    static Optional<Peak> ofGpu(Settings settings) {
        return inFork(() -> {
            GpuCeiling gpu = ServiceLoader.load(GpuCeiling.class).findFirst().orElseThrow();
            return new Peak(null, gpu.gflops(settings), gpu.bytesPerSecond(settings));
        });
    }

    private static Optional<Peak> inFork(Fork.Task<Peak> task) {
        return Optional.ofNullable(Fork.call(task, LIMIT).value());
    }

    /**
     * How fast so many threads move data that no cache holds: the better of reading two arrays and of copying one to the
     * other, in bytes read plus bytes written. Both are the JVM's own vector routines, so they need no warming up.
     */
    private static double cpuBytesPerSecond(int threads) {
        long total = Math.min(Math.max(FEWEST_BYTES, BYTES_PER_THREAD * threads), Memory.physical() / 8);
        try (CopyBuffers buffers = new CopyBuffers(threads, total / threads / 2)) {
            double best = Double.POSITIVE_INFINITY;
            for (int round = 0; round < ROUNDS; round++) {
                best = Math.min(best, buffers.seconds((from, to) -> to.copyFrom(from)));
                best = Math.min(best, buffers.requireEqual());
            }
            return total / best;
        }
    }
}
