package gradus.core.ep;

import gradus.core.BadInputException;
import java.io.Serializable;
import java.util.Arrays;
import java.util.Objects;

/** A router's choice for one rank's tokens: {@link #topK} slots a token, each an expert and a weight. Immutable. */
public final class Routing implements Serializable {
    /** The id in a slot that names no expert. */
    public static final int NONE = -1;

    private final int topK;

    // Row-major. Labels reads them in place.
    final int[] experts;
    final float[] weights;

    Routing(int topK, int[] experts, float[] weights) {
        this.topK = topK;
        this.experts = experts;
        this.weights = weights;
    }

    /** Copies two row-major arrays of tokens by {@code topK}. */
    public static Routing of(int topK, int[] experts, float[] weights) {
        if (topK < 1 || experts.length % topK != 0 || weights.length != experts.length) {
            throw new BadInputException("Top-" + topK + " routing needs a top-k from 1, and that many expert ids and"
                    + " weights for each token, but got " + experts.length + " ids and " + weights.length
                    + " weights.");
        }
        return new Routing(topK, experts.clone(), weights.clone());
    }

    public int tokens() {
        return experts.length / topK;
    }

    public int topK() {
        return topK;
    }

    public int expert(int token, int slot) {
        return experts[token * topK + Objects.checkIndex(slot, topK)];
    }

    public float weight(int token, int slot) {
        return weights[token * topK + Objects.checkIndex(slot, topK)];
    }

    /** Whether a token names any of the {@code count} experts from {@code first} on. */
    public boolean namesAny(int token, int first, int count) {
        for (int slot = token * topK; slot < (token + 1) * topK; slot++) {
            if (experts[slot] >= first && experts[slot] < first + count) {
                return true;
            }
        }
        return false;
    }

    /** How many tokens name each of so many experts. */
    public int[] tokensPerExpert(int expertCount) {
        int[] counts = new int[expertCount];
        for (int expert : experts) {
            if (expert != NONE) {
                counts[expert]++;
            }
        }
        return counts;
    }

    /** The routing of {@code count} tokens, from {@code first} on. */
    public Routing slice(int first, int count) {
        int from = Objects.checkFromIndexSize(first, count, tokens()) * topK, to = from + count * topK;
        return new Routing(topK, Arrays.copyOfRange(experts, from, to), Arrays.copyOfRange(weights, from, to));
    }

    /** A row-major copy of the ids. */
    public int[] experts() {
        return experts.clone();
    }

    /** A row-major copy of the weights. */
    public float[] weights() {
        return weights.clone();
    }

    /** Refuses an id that is out of range or that a token repeats. The rank is only for the message. */
    public void validate(int rank, int expertCount) {
        int[] namedUpTo = new int[expertCount];
        for (int token = 0; token < tokens(); token++) {
            for (int slot = 0; slot < topK; slot++) {
                int expert = expert(token, slot);
                if (expert < NONE || expert >= expertCount) {
                    throw refusal(rank, token, slot, ". Use 0 to " + (expertCount - 1) + ", or -1 for none.");
                }
                if (expert != NONE) {
                    if (namedUpTo[expert] > token) {
                        throw refusal(rank, token, slot, " a second time. A token's experts must differ.");
                    }
                    namedUpTo[expert] = token + 1;
                }
            }
        }
    }

    private BadInputException refusal(int rank, int token, int slot, String rest) {
        return new BadInputException("On rank " + rank + ", token " + token + ", slot " + slot + " names expert "
                + expert(token, slot) + rest);
    }
}
