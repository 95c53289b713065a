package gradus.grading.sandbox;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import gradus.core.SystemFiles;
import gradus.platform.ChildProcess;
import gradus.platform.NativeLibrary;
import java.io.IOException;
import java.nio.file.DirectoryIteratorException;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.stream.Collectors;

/** A child and all that it has started. */
public final class ProcessTree {

    /** Both are zero where there is no /proc. */
    record Usage(long threads, long residentBytes) {}

    private static final boolean LINUX = System.getProperty("os.name").equals("Linux");

    /** Java has no method for these two signals. A process can neither catch nor ignore SIGSTOP. */
    private static final int SIGSTOP = LINUX ? 19 : 17, SIGCONT = LINUX ? 18 : 19;

    private final ChildProcess root;

    ProcessTree(ChildProcess root) {
        this.root = root;
    }

    /** Stops every thread until {@link #thaw}, if this system can. */
    public void freeze() {
        signal(SIGSTOP);
    }

    public void thaw() {
        signal(SIGCONT);
    }

    /** Holds every thread, and those that they start, to these cores, if this system can. */
    public void pin(List<Integer> cores) {
        String list = cores.stream().map(String::valueOf).collect(Collectors.joining(","));
        for (Long pid : pids()) {
            ChildProcess.succeeds(List.of("taskset", "--all-tasks", "--cpu-list", "--pid", list, pid.toString()));
        }
    }

    /** The system counts in ticks of 10 ms, so only a sum over many calls means much. */
    public double cpuSeconds() {
        return root.tree().stream()
                .mapToDouble(member ->
                        member.info().totalCpuDuration().orElse(Duration.ZERO).toNanos() / 1e9)
                .sum();
    }

    /** The threads that are on a core, are waiting for one, or have been stopped by a signal. 0 where there is no /proc. */
    long threadsWantingACore() {
        long count = 0;
        for (long pid : pids()) {
            try (DirectoryStream<Path> threads = Files.newDirectoryStream(Path.of("/proc/" + pid + "/task"))) {
                for (Path thread : threads) {
                    String stat = Files.readString(thread.resolve("stat"), ISO_8859_1);
                    count += stat.substring(stat.lastIndexOf(')')).matches("(?s)\\) [RT].*") ? 1 : 0;
                }
            } catch (IOException | DirectoryIteratorException gone) {
                // The next look will tell.
            }
        }
        return count;
    }

    Usage usage() {
        List<String> lines = pids().stream()
                .flatMap(pid -> SystemFiles.lines(Path.of("/proc/" + pid + "/status")).stream())
                .toList();
        return new Usage(sum(lines, "Threads:"), 1024 * (sum(lines, "RssAnon:") + sum(lines, "RssShmem:")));
    }

    private void signal(int signal) {
        if (NativeLibrary.LIBC.has("kill")) {
            pids().forEach(pid ->
                    NativeLibrary.LIBC.call("kill", pid.intValue(), signal)); // Fails only if it has ended.
        }
    }

    private List<Long> pids() {
        return root.tree().stream().map(ProcessHandle::pid).toList();
    }

    private static long sum(List<String> lines, String key) {
        return lines.stream()
                .filter(line -> line.startsWith(key))
                .mapToLong(line -> Long.parseLong(line.replaceAll("\\D", "")))
                .sum();
    }
}
