package gradus.ranks.launch;

import java.time.Duration;
import java.util.List;

/** Wherever a job's ranks run: on this host, started by Gradus, or on any hosts, started by the user's launcher. */
interface RankSite {
    List<RankChannel.Pair> channels();

    /** The transport, in a few words. */
    String description();

    /** The {@link System#nanoTime} at which the ranks were started. */
    long startTime();

    /** The ranks are about to get an order with this timeout. */
    default void noteTimeout(Duration timeout) {}

    /** What can be said about a rank's death; empty, or beginning with a space. */
    default String lastWords() {
        return "";
    }

    /** Ends the ranks at once. */
    void kill();

    /** Lets idle ranks leave in good order. */
    void dismiss();
}
