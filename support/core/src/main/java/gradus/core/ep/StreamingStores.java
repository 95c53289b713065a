package gradus.core.ep;

import java.util.Map;
import java.util.Objects;

/**
 * The setting that makes glibc's {@code memcpy} store past the cache from 16 KB on, and not only for runs of many
 * megabytes. glibc reads it once, when a process starts.
 */
public final class StreamingStores {
    private static final String VARIABLE = "GLIBC_TUNABLES";
    private static final String THRESHOLD = "glibc.cpu.x86_non_temporal_threshold=";

    /** glibc ignores a threshold below 0x4040. */
    private static final String SETTING = THRESHOLD + "0x4100";

    private static final boolean SUPPORTED = System.getProperty("os.name").equals("Linux")
            && System.getProperty("os.arch").equals("amd64");

    private StreamingStores() {}

    /** Whether this process was started with the setting. */
    public static boolean areOn() {
        return SUPPORTED && tunables().contains(SETTING);
    }

    /** What turns them on in a child process. It is empty if the user has chosen a threshold. */
    public static Map<String, String> environment() {
        return SUPPORTED && !tunables().contains(THRESHOLD)
                ? Map.of(VARIABLE, tunables().isEmpty() ? SETTING : tunables() + ":" + SETTING)
                : Map.of();
    }

    private static String tunables() {
        return Objects.requireNonNullElse(System.getenv(VARIABLE), "");
    }
}
