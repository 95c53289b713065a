package gradus.core;

import com.sun.management.OperatingSystemMXBean;
import java.lang.management.ManagementFactory;
import java.nio.file.Path;
import java.util.Locale;

/** Refuses work that cannot fit before anything is allocated for it. */
public final class Memory {
    public static final int PAGE_BYTES = 4096;

    private Memory() {}

    /** Refuses {@code what}, such as "A 9x9x9 product", unless the Java heap can take this many more bytes. */
    public static void requireHeap(String what, long bytes) {
        if (bytes > freeHeap()) {
            System.gc(); // Garbage counts as used until it is collected.
            String cure = bytes < physical() * 0.9
                    ? "Use a smaller size, or raise the limit with java's -Xmx (in JAVA_OPTS for ./gradus)."
                    : "Use a smaller size.";
            require(what, bytes, freeHeap(), "the Java heap", cure);
        }
    }

    /** Refuses {@code what} if it needs more bytes than {@code place}, such as "GPU 0", has free. */
    public static void require(String what, long needed, long free, String place, String cure) {
        if (needed > free) {
            throw new BadInputException(what + " needs " + describe(needed) + ", but " + place + " has "
                    + describe(free) + " free. " + cure);
        }
    }

    /** The machine's memory, or the container's limit. */
    public static long physical() {
        return ManagementFactory.getPlatformMXBean(OperatingSystemMXBean.class).getTotalMemorySize();
    }

    /** What can still be taken. Linux kills a process that takes more, where other systems page. */
    public static long available() {
        return SystemFiles.number(Path.of("/proc/meminfo"), "MemAvailable:")
                .map(kilobytes -> Math.min(1024 * kilobytes, physical()))
                .orElseGet(Memory::physical);
    }

    /** A byte count both exactly and at a glance: "4,000,000,000 bytes (4.0 GB)". */
    public static String describe(long bytes) {
        double unit = bytes < 1e6 ? 1e3 : bytes < 1e9 ? 1e6 : 1e9;
        String glance = bytes < 1e3 ? "" : " (%.1f " + (bytes < 1e6 ? "kB" : bytes < 1e9 ? "MB" : "GB") + ")";
        return String.format(Locale.ROOT, "%,d bytes" + glance, bytes, bytes / unit);
    }

    private static long freeHeap() {
        Runtime runtime = Runtime.getRuntime();
        return runtime.maxMemory() - (runtime.totalMemory() - runtime.freeMemory());
    }
}
