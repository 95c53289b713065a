package gradus.cuda.tensor;

import gradus.gpu.Struct;

/**
 * The two numbers by which the kernels decide whether a product in halves is within the per-cell accuracy limit.
 * docs/learn/tensor-proof.md derives them.
 *
 * <p>The limit allows a cell (k+16)·2⁻²⁴ of its |A||B|. The split and the sums need only part of that, and the rest
 * pays for entries so far below their line's largest that their halves underflow.
 *
 * @param slack what is left for those entries, in units of 2⁻²⁴
 */
record Guard(float slack) implements Struct.Source {
    /** The limit keeps growing with k, but the error should not. This much slack is 2.4e-4 of a cell's |A||B|. */
    private static final float MAX_SLACK = 0x1p12f;

    static Guard forDepth(int k) {
        return new Guard(Math.clamp((k - 48) / 2f, 1, MAX_SLACK));
    }

    /**
     * A non-zero scaled entry below this is tiny. Underflow costs an entry at most 2⁻²⁵, which from here up is at most
     * a quarter of the slack; and from 1/4 up it costs nothing beyond the split's usual error.
     */
    float tinyBelow() {
        return Math.min(0.25f, 2 / slack);
    }

    /**
     * The scaled |A||B| that a cell must be shown to have for each tiny entry in its row and column. One costs it less
     * than 2⁻⁹, half the slack pays for that, and a factor of two covers the error of the evidence itself.
     */
    float doubtPerTiny() {
        return 0x1p17f / slack;
    }

    /** {@code struct Guard} of split.cu. */
    @Override
    public Struct toStruct() {
        return new Struct(new long[0], Float.floatToIntBits(tinyBelow()), Float.floatToIntBits(doubtPerTiny()));
    }
}
