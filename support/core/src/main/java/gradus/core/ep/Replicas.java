package gradus.core.ep;

import java.io.Serializable;
import java.util.Arrays;

/**
 * Which of the model's experts lies in each place on the ranks. The model's own experts are <em>logical</em>. The
 * places are <em>physical</em> experts, and they are all that dispatch and combine know. Immutable.
 */
public final class Replicas implements Serializable {
    /** Every expert lies once, in the place with its own number. */
    public static final Replicas NONE = new Replicas(new int[0]);

    /** By physical expert. */
    private final int[] logical;

    private Replicas(int[] logical) {
        this.logical = logical;
    }

    /** Whose weights a physical expert has. */
    public int logicalExpert(int physical) {
        return logical.length == 0 ? physical : logical[physical];
    }

    @Override
    public boolean equals(Object other) {
        return other instanceof Replicas replicas && Arrays.equals(logical, replicas.logical);
    }

    @Override
    public String toString() {
        return logical.length == 0 ? "none" : Arrays.toString(logical);
    }

    @Override
    public int hashCode() {
        return Arrays.hashCode(logical);
    }
}
