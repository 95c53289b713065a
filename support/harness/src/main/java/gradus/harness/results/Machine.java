package gradus.harness.results;

import gradus.core.Memory;
import gradus.core.SystemFiles;
import java.lang.management.ManagementFactory;
import java.nio.file.Path;
import java.util.List;
import java.util.Objects;

/**
 * What a figure was measured on.
 *
 * @param cores those that this process may use, after affinity and container quotas
 */
public record Machine(
        String cpu,
        @Positive int cores,
        long memoryBytes,
        long heapBytes,
        List<String> gpus,
        String os,
        String java,
        List<String> jvmFlags) {

    public static Machine here(List<String> gpus) {
        return new Machine(
                SystemFiles.value(Path.of("/proc/cpuinfo"), "model name")
                        .orElseGet(() -> Objects.requireNonNullElse(
                                System.getenv("PROCESSOR_IDENTIFIER"), System.getProperty("os.arch"))),
                Runtime.getRuntime().availableProcessors(),
                Memory.physical(),
                Runtime.getRuntime().maxMemory(),
                gpus,
                System.getProperty("os.name") + " " + System.getProperty("os.arch"),
                System.getProperty("java.vendor") + " " + Runtime.version(),
                // Properties are left out: results get shared, and a property can hold a password.
                ManagementFactory.getRuntimeMXBean().getInputArguments().stream()
                        .filter(flag -> !flag.matches("-XX:AOTCache=.*|-Xlog:aot.*")) // They only speed up the start.
                        .filter(flag -> flag.startsWith("-X") || flag.startsWith("-Djdk.incubator."))
                        .toList());
    }
}
