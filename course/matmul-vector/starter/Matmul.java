package assignment;

import jdk.incubator.vector.FloatVector;
import jdk.incubator.vector.VectorSpecies;

/** A matrix product on the Vector API. */
public final class Matmul {
    /** The JIT emits vector instructions only for a species that it knows to be constant. */
    static final VectorSpecies<Float> SPECIES = FloatVector.SPECIES_PREFERRED;

    private Matmul() {}

    /**
     * Writes A times B into C, which arrives full of NaN. Ignore {@code threads}.
     *
     * @return the row-major indices of the smallest and the second smallest cell of C
     */
    public static int[] multiply(int m, int n, int k, float[] a, float[] b, float[] c, int threads) {
        // TODO: keep a tile of C in vector registers while you walk along k.
        // TODO: offer every finished cell to a TwoSmallest.
        return new int[] {-1, -1};
    }
}
