package gradus.core;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.BitSet;
import java.util.List;
import java.util.Optional;

/** Reads what Linux says under /proc and /sys. A file that is not there, as on other systems, says nothing. */
public final class SystemFiles {
    private SystemFiles() {}

    public static List<String> lines(Path file) {
        try {
            return Files.readAllLines(file, ISO_8859_1);
        } catch (IOException notThere) {
            return List.of();
        }
    }

    /** What follows the colon on the first line that begins with the key. */
    public static Optional<String> value(Path file, String key) {
        return lines(file).stream()
                .filter(line -> line.startsWith(key))
                .map(line -> line.substring(line.indexOf(':') + 1).strip())
                .findFirst();
    }

    /** The same for a count, without its unit. */
    public static Optional<Long> number(Path file, String key) {
        return value(file, key).map(value -> Long.valueOf(value.replaceAll("\\D", "")));
    }

    /** The size of the first core's cache of level 2 or 3. */
    public static Optional<Long> cacheBytes(int level) {
        return number(Path.of("/sys/devices/system/cpu/cpu0/cache/index" + level + "/size"), "")
                .map(kilobytes -> 1024 * kilobytes);
    }

    /** A set of CPUs as Linux writes it, such as "0-3,8". */
    public static BitSet cpus(String list) {
        BitSet cpus = new BitSet();
        for (String range : list.strip().split(",", -1)) {
            String[] ends = range.split("-", -1);
            cpus.set(Integer.parseInt(ends[0]), Integer.parseInt(ends[ends.length - 1]) + 1);
        }
        return cpus;
    }
}
