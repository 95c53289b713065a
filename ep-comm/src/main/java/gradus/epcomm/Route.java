package gradus.epcomm;

import gradus.core.ep.Plan;
import org.jspecify.annotations.Nullable;

/**
 * One rank's plans for moving rows in normal mode, in both directions. An <em>arrival</em> is a token that comes to
 * this rank. Arrivals are numbered by source rank and then by source token.
 *
 * @param toRanks this rank's trips; a trip's row is its number among the arrivals at its rank
 * @param firstArrival for each source rank, and one past the last: where its arrivals begin here
 * @param toRows the rows that this rank's tokens finally fill. Only in the expanded layout does it differ from {@code
 *     toRanks}.
 * @param expansion in the expanded layout, the rows that each arrival fills here. Otherwise each arrival is one row.
 */
@SuppressWarnings("ArrayRecordComponent") // Private to the package, and never changed once made.
record Route(
        Plan toRanks,
        int[] firstArrival,
        Plan toRows,
        @Nullable Plan expansion) {

    int tokens() {
        return toRanks.tokens();
    }

    int arrivals() {
        return firstArrival[firstArrival.length - 1];
    }
}
