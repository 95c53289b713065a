package gradus.grading.engine;

import gradus.platform.CpuList;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.OptionalDouble;
import java.util.stream.IntStream;

/**
 * Whether a machine can time a submission fairly, from what Linux tells. Elsewhere only the core count is known.
 *
 * @param root of the file system
 * @param cores those that Java may use, which rounds a quota up
 */
record TimingConditions(Path root, int cores) {
    private static final double TICKS_PER_SECOND = 100;

    /** Why this machine cannot give so many whole cores; empty if it can. */
    Optional<String> obstacle(int threads) {
        double quota = quota();
        if (quota < threads) {
            return Optional.of(String.format(
                    Locale.ROOT,
                    "a CPU quota holds this machine to %.2g cores, and the timing needs %d",
                    quota,
                    threads));
        }
        return cores < threads
                ? Optional.of("the timing needs " + threads + " cores, and this machine has " + cores)
                : Optional.empty();
    }

    /** The cores that this process may run on: one thread of each physical core first, from the last, as 0 is busiest. */
    List<Integer> usableCores() {
        List<Integer> usable = new ArrayList<>(lines(root.resolve("proc/self/status")).stream()
                .filter(line -> line.startsWith("Cpus_allowed_list:"))
                .flatMap(line -> cpuList(line.substring(line.indexOf(':') + 1)).stream())
                .toList()
                .reversed());
        usable.sort(Comparator.comparingInt(core ->
                lines(root.resolve("sys/devices/system/cpu/cpu" + core + "/topology/thread_siblings_list")).stream()
                        .mapToInt(siblings -> cpuList(siblings).indexOf(core))
                        .sum()));
        return usable;
    }

    /** The seconds that these cores have spent on any program, or have lost to the host of a virtual machine. */
    OptionalDouble busySeconds(List<Integer> some) {
        return lines(root.resolve("proc/stat")).stream()
                .map(line -> line.split(" +", -1))
                .filter(fields -> fields[0].matches("cpu\\d+") && fields.length > 8)
                .filter(fields -> some.contains(Integer.valueOf(fields[0].substring(3))))
                // User, nice, system, interrupts of both kinds, and steal.
                .flatMapToDouble(fields -> IntStream.of(1, 2, 3, 6, 7, 8)
                        .mapToDouble(field -> Long.parseLong(fields[field]) / TICKS_PER_SECOND))
                .reduce(Double::sum);
    }

    /** The tightest quota, in cores, on this process's control group or any above it. */
    private double quota() {
        double quota = Double.POSITIVE_INFINITY;
        for (String line : lines(root.resolve("proc/self/cgroup"))) {
            String[] fields = line.split(":", 3);
            boolean v2 = fields[1].isEmpty();
            if (v2 || List.of(fields[1].split(",", -1)).contains("cpu")) {
                // A container often has its own group mounted as the top, whatever its path says.
                Path top = root.resolve(v2 ? "sys/fs/cgroup" : "sys/fs/cgroup/cpu");
                for (Path group = Path.of(top + fields[2]);
                        group != null && group.startsWith(top);
                        group = group.getParent()) {
                    quota = Math.min(
                            quota,
                            v2 ? share(group, "cpu.max") : share(group, "cpu.cfs_quota_us", "cpu.cfs_period_us"));
                }
            }
        }
        return quota;
    }

    /** The files hold a quota and a period. No quota is written "max" or "-1". */
    private static double share(Path group, String... files) {
        String text = String.join(
                " ",
                Arrays.stream(files)
                        .flatMap(file -> lines(group.resolve(file)).stream())
                        .toList());
        if (!text.matches("\\d+ \\d+")) {
            return Double.POSITIVE_INFINITY;
        }
        String[] numbers = text.split(" ", -1);
        return Double.parseDouble(numbers[0]) / Double.parseDouble(numbers[1]);
    }

    private static List<Integer> cpuList(String text) {
        return CpuList.parse(text).stream().boxed().toList();
    }

    private static List<String> lines(Path file) {
        try {
            return Files.readAllLines(file);
        } catch (IOException notThere) {
            return List.of();
        }
    }
}
