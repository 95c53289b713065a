package gradus.ranks.launch;

import java.util.List;

/** How one transport starts ranks on this host. Equal launchers start interchangeable ranks. */
interface RankLauncher {

    String description();

    /** The processes to start. Their ranks connect to the caller through {@code folder}. */
    default List<ProcessBuilder> processes(JobFolder folder) {
        return List.of();
    }

    /** The room that their folder needs for shared memory. */
    default long sharedBytes(int ranks) {
        return 0;
    }

    /** Starts the ranks that live in the caller's JVM. */
    default void startThreads(JobFolder folder) {}
}
