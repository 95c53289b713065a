package gradus.grading.engine;

import gradus.core.SystemFiles;
import gradus.platform.OtherPrograms;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Optional;

/**
 * Whether a machine can time a submission fairly, from what Linux tells. Elsewhere only the core count is known.
 *
 * @param root of the file system
 * @param cores those that Java may use, which rounds a quota up
 */
record TimingConditions(Path root, int cores) {
    static final TimingConditions HERE =
            new TimingConditions(Path.of("/"), Runtime.getRuntime().availableProcessors());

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

    OtherPrograms others() {
        return new OtherPrograms(root);
    }

    /** The tightest quota, in cores, on this process's control group or any above it. */
    private double quota() {
        double quota = Double.POSITIVE_INFINITY;
        for (String line : SystemFiles.lines(root.resolve("proc/self/cgroup"))) {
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
                        .flatMap(file -> SystemFiles.lines(group.resolve(file)).stream())
                        .toList());
        if (!text.matches("\\d+ \\d+")) {
            return Double.POSITIVE_INFINITY;
        }
        String[] numbers = text.split(" ", -1);
        return Double.parseDouble(numbers[0]) / Double.parseDouble(numbers[1]);
    }
}
