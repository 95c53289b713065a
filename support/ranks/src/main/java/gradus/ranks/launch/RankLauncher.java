package gradus.ranks.launch;

import java.util.List;

/** How one transport starts ranks on this host. Equal launchers start interchangeable ranks. */
interface RankLauncher {

    String description();

    /** Starts any ranks that live in this JVM, and gives the processes for the others. All connect through the folder. */
    List<ProcessBuilder> launch(JobFolder folder);

    /** The room that their folder needs for shared memory. */
    default long sharedBytes(int ranks) {
        return 0;
    }
}
