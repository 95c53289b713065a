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
            // All ones, which is also NONE, for an expert elsewhere. No predictor could learn that as a branch.
            int elsewhere = (local | (experts - 1 - local)) >> 31;
            ids[row * slots + slot] = local | elsewhere;
            weights[row * slots + slot] =
                    Float.intBitsToFloat(Float.floatToRawIntBits(routing.weight(token, slot)) & ~elsewhere);
        }
    }

    Routing routing() {
        return Routing.of(slots, ids, weights);
    }
}
