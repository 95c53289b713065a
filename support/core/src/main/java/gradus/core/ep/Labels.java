package gradus.core.ep;

import java.lang.foreign.MemorySegment;
import java.util.Arrays;
import java.util.stream.IntStream;

/**
 * What travels with each row in normal mode, to say which experts it is for: the id and the weight in each of its
 * token's slots. Threads may set different rows at once.
 */
public final class Labels {
    private final int topK;
    private final int stride;

    /** A slot's id is the low half of its word, and the bits of its weight are the high half. */
    private final long[] words;

    public Labels(int rows, int topK) {
        this(rows, topK, 0);
    }

    /** With so many words after each label, for the caller's own use. */
    public Labels(int rows, int topK, int spareWords) {
        this.topK = topK;
        stride = topK + spareWords;
        words = new long[Math.multiplyExact(rows, stride)];
    }

    /** The bytes in one label. */
    public static long bytes(int topK) {
        return 8L * topK;
    }

    /**
     * The routing of rows that need no labels, because they come in groups with one expert each. Group g has {@code
     * counts[g]} rows for local expert {@code g % localExperts}, and every weight is 1.
     */
    public static Routing ofGroups(int[] counts, int localExperts) {
        int[] ids = new int[IntStream.of(counts).sum()];
        for (int group = 0, row = 0; group < counts.length; row += counts[group++]) {
            Arrays.fill(ids, row, row + counts[group], group % localExperts);
        }
        float[] ones = new float[ids.length];
        Arrays.fill(ones, 1);
        return new Routing(1, ids, ones);
    }

    /** The labels back to back, to send or to receive into. */
    public MemorySegment memory() {
        return MemorySegment.ofArray(words);
    }

    /** The bytes from the start of one label to the start of the next. */
    public long pitch() {
        return bytes(stride);
    }

    public void set(int row, Routing routing, int token) {
        for (int slot = 0, from = token * topK, to = row * stride; slot < topK; slot++) {
            long weight = Float.floatToRawIntBits(routing.weights[from + slot]);
            words[to + slot] = (weight << 32) | Integer.toUnsignedLong(routing.experts[from + slot]);
        }
    }

    /** The first labels as a rank reads them: its own experts by local id, and in every other slot -1 and weight 0. */
    public Routing readBy(int rank, Placement placement, int rows) {
        int[] ids = new int[rows * topK];
        float[] weights = new float[rows * topK];
        int experts = placement.localExperts(), first = rank * experts;
        for (int row = 0, to = 0; row < rows; row++) {
            for (int from = row * stride; from < row * stride + topK; from++, to++) {
                int local = (int) words[from] - first;
                // All ones, which is also NONE, for an expert elsewhere. No predictor could learn that as a branch.
                int elsewhere = (local | (experts - 1 - local)) >> 31;
                ids[to] = local | elsewhere;
                weights[to] = Float.intBitsToFloat((int) (words[from] >> 32) & ~elsewhere);
            }
        }
        return new Routing(topK, ids, weights);
    }
}
