package gradus.core.ep.layer;

import gradus.core.ep.Arrivals;
import gradus.core.ep.EpOptions;
import gradus.core.ep.EpShape;
import gradus.core.ep.Routing;
import gradus.core.ep.RowFormat;
import gradus.core.ep.Rows;
import java.lang.foreign.Arena;
import java.util.Arrays;

/**
 * One rank's room for what dispatch brings it and for its experts' results. Threads may fill different rows at once.
 */
public final class Inbox {
    private final int firstExpert;
    private final int localExperts;
    private final int slots;
    private final Rows rows;
    private final Rows results;
    private final int[] ids;
    private final float[] weights;
    private int count;

    Inbox(int rank, EpShape shape, EpOptions options, Arena arena) {
        localExperts = shape.placement().localExperts();
        firstExpert = rank * localExperts;
        slots = Experts.slots(shape, options);
        rows = Rows.allocate(arena, shape.maxRows(), shape.hidden(), options.format());
        results = rows.format() == RowFormat.BF16
                ? rows
                : Rows.allocate(arena, rows.count(), rows.hidden(), RowFormat.BF16);
        ids = new int[rows.count() * slots];
        weights = new float[ids.length];
    }

    public Rows rows() {
        return rows;
    }

    /** BF16 rows are overwritten by their results. */
    public Rows results() {
        return results;
    }

    public void setCount(int count) {
        this.count = count;
    }

    /** Normal mode: a row is for those of its token's experts that live here. */
    public void label(int row, Routing routing, int token) {
        for (int slot = 0; slot < slots; slot++) {
            int local = routing.expert(token, slot) - firstExpert;
            boolean here = local >= 0 && local < localExperts;
            ids[row * slots + slot] = here ? local : Routing.NONE;
            weights[row * slots + slot] = here ? routing.weight(token, slot) : 0;
        }
    }

    /** Low-latency mode: a row is for one expert, and its weight stays with the token. */
    public void label(int row, int expert) {
        ids[row] = expert - firstExpert;
        weights[row] = 1;
    }

    public Arrivals arrivals() {
        Routing routing = Routing.of(slots, Arrays.copyOf(ids, count * slots), Arrays.copyOf(weights, count * slots));
        return new Arrivals(rows.slice(0, count), routing);
    }
}
