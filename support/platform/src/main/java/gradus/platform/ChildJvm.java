package gradus.platform;

import static java.nio.charset.StandardCharsets.UTF_8;

import gradus.core.VectorModule;
import java.io.BufferedReader;
import java.io.InputStreamReader;
import java.lang.management.ManagementFactory;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.regex.Pattern;

/** Starts further JVMs like this one: a measurement's own, or a rank's. */
public final class ChildJvm {
    /**
     * Tuning flags and properties carry over. Agents do not, since two JVMs cannot listen on one debugger port. Nor does
     * the launcher's AOT cache, which is valid only with the flags that it was made with.
     */
    private static final Pattern INHERITED = Pattern.compile("-XX:(?!AOTCache=).*|-Xm[xs].*|-Xint|-D.*");

    private ChildJvm() {}

    /** The command that runs {@code main} with this JVM's runtime, class path and tuning flags. */
    public static List<String> command(Class<?> main, List<?> arguments) {
        List<String> command = new ArrayList<>();
        command.add(Path.of(System.getProperty("java.home"), "bin", "java").toString());
        command.add("--add-modules=" + VectorModule.NAME);
        command.add("--enable-native-access=ALL-UNNAMED");
        command.add("-XX:+PerfDisableSharedMem"); // A killed JVM would leave its file of counters behind.
        ManagementFactory.getRuntimeMXBean().getInputArguments().stream()
                .filter(INHERITED.asMatchPredicate())
                .forEach(command::add);
        command.addAll(List.of("-cp", System.getProperty("java.class.path"), main.getName()));
        arguments.forEach(argument -> command.add(argument.toString()));
        return command;
    }

    /**
     * The child's side of {@link ChildProcess#request}: gives each line as it comes. The parent holds our standard input
     * open for as long as it lives, so {@code exit} runs when it has gone, however it died.
     */
    public static BlockingQueue<String> requests(Runnable exit) {
        BlockingQueue<String> requests = new LinkedBlockingQueue<>();
        Thread.ofPlatform().daemon().start(() -> {
            try {
                new BufferedReader(new InputStreamReader(System.in, UTF_8))
                        .lines()
                        .forEach(requests::add);
            } finally {
                exit.run();
            }
        });
        return requests;
    }

    /** Kills a process and everything that it started. */
    public static void kill(ProcessHandle process) {
        List<ProcessHandle> descendants = process.descendants().toList();
        process.destroyForcibly();
        descendants.forEach(ProcessHandle::destroyForcibly);
    }
}
