package gradus.simd.gemm;

import static gradus.simd.gemm.Lanes.LANES;
import static gradus.simd.gemm.Lanes.SPECIES;

import gradus.core.matmul.CellKey;
import gradus.core.matmul.TwoSmallest;
import jdk.incubator.vector.FloatVector;
import jdk.incubator.vector.VectorOperators;

/**
 * The search at one comparison per vector. Of N cells in random order only about 2 ln N ever enter the two smallest, so
 * nearly every vector is dismissed whole.
 */
public final class VectorSearch {
    private VectorSearch() {}

    /** Offers {@code count} cells from {@code c[start]} on, numbered from {@code firstIndex}. */
    public static void offer(float[] c, int start, int count, int firstIndex, TwoSmallest search) {
        int j = 0;
        while (j < count) {
            float bar = search.threshold();
            if (!Float.isNaN(bar)) {
                // A tie with an earlier cell loses, so a C full of zeros is dismissed as fast as any other.
                boolean tiesLose = CellKey.index(search.secondKey()) < firstIndex + j;
                j += skipAbove(tiesLose ? Math.nextDown(bar) : bar, c, start + j, count - j);
            }
            for (int end = j + Math.min(LANES, count - j); j < end; j++) {
                search.offer(c[start + j], firstIndex + j);
            }
        }
    }

    /** How many cells, in whole vectors, come before the first that is at or below the bar. */
    private static int skipAbove(float bar, float[] c, int start, int count) {
        int j = 0;
        for (; j < SPECIES.loopBound(count); j += LANES) {
            if (FloatVector.fromArray(SPECIES, c, start + j)
                    .compare(VectorOperators.LE, bar)
                    .anyTrue()) {
                break;
            }
        }
        return j;
    }
}
