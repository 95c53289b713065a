package gradus.harness.results;

import java.io.Serializable;

/** What a result computed, as a record whose components are JSON keys. Only results of equal problems are compared. */
public interface Problem extends Serializable {
    /** The unit of a problem whose work is floating-point operations. Such a problem is held against the peak. */
    String GFLOPS = "GFLOP/s";

    /** The sizes in a few words, such as "64x64x64". */
    String sizes();

    /** One number for the size, to place the problem on an axis. */
    double size();

    /** Billions of whatever {@link #unit} counts. */
    double work();

    /** The unit of speed, such as "GB/s". */
    String unit();

    /** What else tells it from a problem of the same sizes; empty if nothing does. */
    default String options() {
        return "";
    }

    default String title() {
        return options().isEmpty() ? sizes() : sizes() + "; " + options();
    }

    /** The title of the share that each of so many workers has. Weak scaling keeps that share the same. */
    default String titleOfShare(int workers) {
        return title() + " over " + workers;
    }

    /** Whether the problem itself says how many ranks there are. Otherwise ranks are workers, as threads are. */
    default boolean hasRanks() {
        return false;
    }
}
