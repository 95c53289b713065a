package gradus.core.ep;

import static java.lang.foreign.ValueLayout.JAVA_FLOAT;
import static java.lang.foreign.ValueLayout.JAVA_INT;

import java.lang.foreign.MemorySegment;
import java.util.Arrays;
import java.util.stream.IntStream;

/**
 * What travels with each row in normal mode, to say which experts it is for: its token's ids, then their weights. This
 * is a view of memory. Threads may set different rows at once.
 *
 * @param pitch the bytes from the start of one label to the start of the next
 */
public record Labels(MemorySegment memory, int topK, long pitch) {

    /** Room on the heap for the labels of so many rows. */
    public static Labels allocate(int rows, int topK) {
        return new Labels(MemorySegment.ofArray(new long[rows * topK]), topK, bytes(topK));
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

    public void set(int row, Routing routing, int token) {
        MemorySegment.copy(routing.experts, token * topK, memory, JAVA_INT, row * pitch, topK);
        MemorySegment.copy(routing.weights, token * topK, memory, JAVA_FLOAT, row * pitch + 4L * topK, topK);
    }

    /** The first labels as a rank reads them: its own experts by local id, and in every other slot -1 and weight 0. */
    public Routing readBy(int rank, Placement placement, int rows) {
        int[] ids = new int[rows * topK];
        float[] weights = new float[rows * topK];
        for (int row = 0; row < rows; row++) {
            MemorySegment.copy(memory, JAVA_INT, row * pitch, ids, row * topK, topK);
            MemorySegment.copy(memory, JAVA_FLOAT, row * pitch + 4L * topK, weights, row * topK, topK);
        }
        int experts = placement.localExperts(), first = rank * experts;
        for (int slot = 0; slot < ids.length; slot++) {
            int local = ids[slot] - first;
            // All ones, which is also NONE, for an expert elsewhere. No predictor could learn that as a branch.
            int elsewhere = (local | (experts - 1 - local)) >> 31;
            ids[slot] = local | elsewhere;
            weights[slot] = Float.intBitsToFloat(Float.floatToRawIntBits(weights[slot]) & ~elsewhere);
        }
        return new Routing(topK, ids, weights);
    }
}
