package gradus.platform;

import gradus.core.VectorModule;
import java.lang.management.ManagementFactory;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;

/** Starts further JVMs like this one: a measurement's own, or a rank's. */
public final class ChildJvm {
    /** Tuning flags and properties carry over. Agents do not: two JVMs cannot listen on one debugger port. */
    private static final Pattern INHERITED = Pattern.compile("-XX:.*|-Xm[xs].*|-Xint|-D.*");

    private ChildJvm() {}

    /** The command that runs {@code main} with this JVM's runtime, class path and tuning flags. */
    public static List<String> command(Class<?> main, List<String> arguments) {
        List<String> command = new ArrayList<>();
        command.add(Path.of(System.getProperty("java.home"), "bin", "java").toString());
        command.add("--add-modules=" + VectorModule.NAME);
        command.add("--enable-native-access=ALL-UNNAMED");
        ManagementFactory.getRuntimeMXBean().getInputArguments().stream()
                .filter(INHERITED.asMatchPredicate())
                .forEach(command::add);
        command.addAll(List.of("-cp", System.getProperty("java.class.path"), main.getName()));
        command.addAll(arguments);
        return command;
    }

    /** Waits until all have ended, or for so long. Not with onExit, which needs a free thread of the common pool. */
    public static void awaitExit(List<Process> children, Duration limit) {
        long deadline = System.nanoTime() + limit.toNanos();
        try {
            for (Process child : children) {
                child.waitFor(Duration.ofNanos(deadline - System.nanoTime()));
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }

    /** Kills a child and everything that it started. */
    public static void kill(Process child) {
        List<ProcessHandle> descendants = child.descendants().toList();
        child.destroyForcibly();
        descendants.forEach(ProcessHandle::destroyForcibly);
    }
}
