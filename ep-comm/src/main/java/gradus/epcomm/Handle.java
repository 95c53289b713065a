package gradus.epcomm;

import gradus.core.ep.Plan;
import gradus.core.ep.Routing;
import gradus.core.ep.RowSum;
import gradus.core.ep.Rows;
import java.util.Objects;

/**
 * All that a normal dispatch learned, which is all that a combine or a repeat of it needs. It owns its arrays.
 *
 * @param id the number of the exchange that began it, the same on every rank
 * @param byArrival the local experts of each arrival
 * @param byRow those of each row of the inbox, padding and spare rows included
 * @param sourceTokens by arrival
 * @param expertCounts by local expert, before alignment
 * @param expertStarts for each local expert, and one past the last: the sum of the aligned counts before it
 * @param arrivalOfRow in the expanded layout, the arrival that each row copies, or -1; otherwise empty
 */
@SuppressWarnings("ArrayRecordComponent") // Private to the package, and never changed once made.
record Handle(
        long id,
        Route route,
        Routing byArrival,
        Routing byRow,
        int[] sourceTokens,
        int[] expertCounts,
        int[] expertStarts,
        int[] arrivalOfRow) {

    int rows() {
        return byRow.tokens();
    }

    /** In the expanded layout: sums each arrival's rows, slots ascending. */
    void sumByArrival(Rows results, boolean weighted, RowSum sum, Rows sums) {
        Plan expansion = Objects.requireNonNull(route.expansion());
        for (int arrival = 0; arrival < sums.count(); arrival++) {
            for (int trip = expansion.firstTrip(arrival); trip < expansion.firstTrip(arrival + 1); trip++) {
                sum.add(results, expansion.row(trip), weighted ? expansion.weight(trip) : 1);
            }
            sum.writeTo(sums, arrival);
        }
    }

    /** A value for each slot of each arrival. In the expanded layout each row's value goes to the slot that made it. */
    float[] bySlot(float[] values) {
        Plan expansion = route.expansion();
        if (expansion == null) {
            return values;
        }
        int[] ids = byArrival.experts();
        float[] bySlot = new float[ids.length];
        for (int slot = 0, trip = 0; slot < ids.length; slot++) {
            bySlot[slot] = ids[slot] == Routing.NONE ? 0 : values[expansion.row(trip++)];
        }
        return bySlot;
    }
}
