package gradus.grading.sandbox;

import gradus.platform.ChildJvm;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** A child and all that it has started. */
public final class ProcessTree {

    /** Both are zero where there is no /proc. */
    record Usage(long threads, long residentBytes) {}

    private final Process root;

    ProcessTree(Process root) {
        this.root = root;
    }

    /** Stops every thread until {@link #thaw}, and returns whether this system can. */
    public boolean freeze() {
        return ProcessSignals.stop(pids());
    }

    public void thaw() {
        ProcessSignals.resume(pids());
    }

    /** Holds every thread, and those that they start, to these cores, and returns whether this system can. */
    public boolean pin(List<Integer> cores) {
        String list = cores.stream().map(String::valueOf).collect(Collectors.joining(","));
        return pids().stream()
                .map(pid -> Isolation.succeeds(
                        List.of("taskset", "--all-tasks", "--cpu-list", "--pid", list, pid.toString())))
                .reduce(true, Boolean::logicalAnd);
    }

    /** The system counts in ticks of 10 ms, so only a sum over many calls means much. */
    public double cpuSeconds() {
        return members()
                .mapToDouble(member ->
                        member.info().totalCpuDuration().orElse(Duration.ZERO).toNanos() / 1e9)
                .sum();
    }

    Usage usage() {
        List<String> lines = new ArrayList<>();
        for (long pid : pids()) {
            try {
                lines.addAll(Files.readAllLines(Path.of("/proc/" + pid + "/status")));
            } catch (IOException gone) {
                // It uses nothing.
            }
        }
        return new Usage(sum(lines, "Threads:"), 1024 * (sum(lines, "RssAnon:") + sum(lines, "RssShmem:")));
    }

    void kill() {
        if (root.isAlive()) {
            ChildJvm.kill(root);
            ChildJvm.awaitExit(List.of(root), Duration.ofSeconds(5));
        }
    }

    private Stream<ProcessHandle> members() {
        return root.isAlive() ? Stream.concat(Stream.of(root.toHandle()), root.descendants()) : Stream.empty();
    }

    private List<Long> pids() {
        return members().map(ProcessHandle::pid).toList();
    }

    private static long sum(List<String> lines, String key) {
        return lines.stream()
                .filter(line -> line.startsWith(key))
                .mapToLong(line -> Long.parseLong(line.replaceAll("\\D", "")))
                .sum();
    }
}
