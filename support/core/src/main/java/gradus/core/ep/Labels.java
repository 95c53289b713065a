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
        this(rows, topK, topK);
    }

    private Labels(int rows, int topK, int stride) {
        this.topK = topK;
        this.stride = stride;
        words = new long[Math.multiplyExact(rows, stride)];
    }

    /** Room for labels that each end with their token's number at its source. */
    public static Labels numbered(int rows, int topK) {
        return new Labels(rows, topK, topK + 1);
    }

    /** A numbered label for each token. */
    public static Labels numbered(Routing routing) {
        Labels labels = numbered(routing.tokens(), routing.topK());
        for (int token = 0; token < routing.tokens(); token++) {
            labels.set(token, routing, token);
            labels.words[token * labels.stride + labels.topK] = token;
        }
        return labels;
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

    /** The number that each label ends with, if they are {@link #numbered}. */
    public int[] sourceTokens() {
        int[] tokens = new int[words.length / stride];
        for (int row = 0; row < tokens.length; row++) {
            tokens[row] = (int) words[row * stride + topK];
        }
        return tokens;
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
