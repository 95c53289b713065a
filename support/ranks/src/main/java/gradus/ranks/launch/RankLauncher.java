package gradus.ranks.launch;

import gradus.platform.ChildJvm;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/** How one transport starts ranks on this host. Equal launchers start interchangeable ranks. */
interface RankLauncher {

    String description();

    /** The processes to start. Their ranks connect to the caller through {@code folder}. */
    default List<ProcessBuilder> processes(int ranks, JobFolder folder) {
        return List.of();
    }

    /** The room that their folder needs for shared memory. */
    default long sharedBytes(int ranks) {
        return 0;
    }

    /** Starts the ranks that live in the caller's JVM. */
    default void startThreads(int ranks, JobFolder folder) {}

    /** The command for a JVM of ranks. */
    static List<String> jvm(Class<?> main, Object... arguments) {
        List<String> command = new ArrayList<>(
                ChildJvm.command(main, Stream.of(arguments).map(String::valueOf).toList()));
        command.add(1, "-XX:+PerfDisableSharedMem"); // A killed JVM would leave its file of counters behind.
        return command;
    }
}
