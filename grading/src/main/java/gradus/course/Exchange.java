package gradus.course;

/**
 * One rank's part in a mixture-of-experts layer. For each layer, every rank makes a new instance with the constructor
 * {@code (Exchange.Layer, SharedMemory)}, and calls {@link #dispatch} and then {@link #combine} once.
 */
public interface Exchange {

    /**
     * The sizes, which are the same on every rank.
     *
     * @param experts on all ranks together, a multiple of the ranks
     * @param hidden the floats in a token's row
     * @param topK the slots in which a token names experts
     */
    record Layer(int ranks, int experts, int hidden, int topK) {
        /** The rank that holds an expert; -1 for the id -1, which means no expert. */
        public int rankOf(int expert) {
            return Math.floorDiv(expert, experts / ranks);
        }

        /** An expert's number on its own rank. */
        public int localId(int expert) {
            return expert % (experts / ranks);
        }

        /** The floats in a ring's slot: enough for a row, its ids and its weights. */
        public int slotFloats() {
            return hidden + 2 * topK;
        }
    }

    /** Token t has {@code hidden} values from {@code t * hidden} on, and {@code topK} ids and weights likewise. */
    @SuppressWarnings("ArrayRecordComponent") // A view of the arrays, which is never compared.
    record Tokens(float[] values, int[] experts, float[] weights) {}

    /**
     * Sends each of this rank's tokens once to every rank that holds any of its experts, this rank included.
     *
     * <p>It fills {@code received}, which has room to spare, by source rank and then by token. A slot whose expert
     * lives here gets the local id and the weight, and any other gets -1 and 0.
     *
     * @return the number of rows received
     */
    int dispatch(int tokens, Tokens mine, Tokens received);

    /**
     * Returns each row of {@code results} to its token's rank, and makes each token's row of {@code out} the sum of
     * those that come back: zeros if the token went nowhere.
     *
     * @param results a row for each row received, in which the local experts' outputs are already weighted and summed
     * @param out arrives full of NaN
     */
    void combine(float[] results, float[] out);
}
