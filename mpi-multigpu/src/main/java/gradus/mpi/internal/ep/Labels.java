package gradus.mpi.internal.ep;

import gradus.core.ep.Placement;
import gradus.core.ep.Routing;
import java.util.Arrays;

/** What goes with rows to say which experts they are for. */
@SuppressWarnings("ArrayRecordComponent") // Never compared.
record Labels(int slots, int[] ids, float[] weights) {

    Labels(int slots, int rows) {
        this(slots, new int[rows * slots], new float[rows * slots]);
    }

    /** For rows that are grouped by expert: one slot, with the expert's local id and a weight of 1. */
    static Routing ofGroups(Parts byExpert) {
        Labels labels = new Labels(1, byExpert.total());
        for (int expert = 0; byExpert.start(expert) < byExpert.total(); expert++) {
            Arrays.fill(labels.ids, byExpert.start(expert), byExpert.start(expert + 1), expert);
        }
        Arrays.fill(labels.weights, 1);
        return labels.routing();
    }

    /** A row keeps those of its token's slots that name a rank's experts, under the ids that they have there. */
    void set(int row, Routing routing, int token, Placement placement, int rank) {
        int experts = placement.localExperts();
        for (int slot = 0; slot < slots; slot++) {
            int local = routing.expert(token, slot) - rank * experts;
            boolean there = local >= 0 && local < experts;
            ids[row * slots + slot] = there ? local : Routing.NONE;
            weights[row * slots + slot] = there ? routing.weight(token, slot) : 0;
        }
    }

    Routing routing() {
        return Routing.of(slots, ids, weights);
    }
}
