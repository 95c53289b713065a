package gradus.grading.sandbox;

import java.time.Duration;

/**
 * What a submission may consume.
 *
 * @param call the longest that one call may take
 * @param total the longest that all its calls may take together
 * @param timing how long one round of a speed item lasts, warm-up included
 * @param memoryMb its Java heap
 * @param processes its processes and threads together, the JVM's own included
 * @param outputKb what it may print in one call
 */
public record SandboxLimits(Duration call, Duration total, Duration timing, int memoryMb, int processes, int outputKb) {
    public static final SandboxLimits DEFAULT =
            new SandboxLimits(Duration.ofSeconds(5), Duration.ofSeconds(60), Duration.ofMillis(3500), 512, 256, 1024);

    /** Instrumented code is slower, virtual threads become real ones, and pools that are never closed pile up. */
    public SandboxLimits whenScheduled() {
        return new SandboxLimits(
                call.multipliedBy(3), total.multipliedBy(3), timing, memoryMb + 256, processes + 4096, outputKb);
    }

    /** The simulated GPU stops an endless kernel by its count of steps, long before these times are up. */
    public SandboxLimits whenSimulated() {
        return new SandboxLimits(call.plusMinutes(5), total.plusMinutes(30), timing, memoryMb, processes, outputKb);
    }
}
