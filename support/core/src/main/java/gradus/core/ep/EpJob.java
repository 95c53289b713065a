package gradus.core.ep;

import java.util.List;
import java.util.Optional;

/**
 * A variant prepared for one shape, with all its ranks. Either call {@link #run}, or take the steps one by one: {@link
 * #load}, then any number of rounds of {@link #dispatch}, {@link #runExperts} and {@link #combine}, then {@link
 * #fetch}. A job may be reused with other batches. It serves one thread at a time, and refuses a second.
 *
 * <p>A step waits for its end, and returns the seconds from the first rank's start to the last rank's finish. Only the
 * job can tell those from the time that its orders take to reach a device or another process.
 */
public interface EpJob extends AutoCloseable {

    /** Puts each rank's tokens and routing where it runs, and names the caller's rows for the output. Nothing more. */
    void load(Batch batch, List<Rows> out);

    /** Takes the tokens to their experts' ranks, with the layout, the count exchange and any cast. */
    double dispatch();

    /**
     * What a rank holds between dispatch and the experts. The rows last until the next call on this job, and a later
     * use is refused.
     */
    Arrivals received(int rank);

    /** Rounds each expert's output to BF16, and in normal mode weights and sums them into one row for each token. */
    double runExperts();

    /** Brings the results back, and sums each token's. */
    double combine();

    /** Brings the sums into the caller's rows, if they are not there already. */
    default void fetch() {}

    /** A whole layer: each row of {@code out} becomes the weighted sum of its token's experts' outputs. */
    default void run(Batch batch, List<Rows> out) {
        load(batch, out);
        dispatch();
        runExperts();
        combine();
        fetch();
    }

    /** What this job runs on or how it is set up, in a few words; empty if nothing varies. */
    default Optional<String> detail() {
        return Optional.empty();
    }

    /** Frees threads, processes and memory. */
    @Override
    default void close() {}
}
