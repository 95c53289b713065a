package gradus.harness.matmul.bench;

import gradus.core.Ints;
import gradus.core.matmul.AtomicTwoSmallest;
import gradus.core.matmul.Minima;
import gradus.core.matmul.TwoSmallest;
import java.util.stream.IntStream;
import jdk.incubator.vector.FloatVector;
import jdk.incubator.vector.VectorOperators;
import jdk.incubator.vector.VectorSpecies;

/** The yardstick's search of a finished C. It is vectorised and parallel, since a slow one would flatter our rungs. */
final class Scan {
    private static final VectorSpecies<Float> SPECIES = FloatVector.SPECIES_PREFERRED;

    /** Less than this is scanned sooner than another thread wakes. */
    private static final int CELLS_PER_THREAD = 1 << 18;

    /** Short calls get the loop compiled during the first product. */
    private static final int CELLS_PER_CALL = 4096;

    private Scan() {}

    static int vectorBits() {
        return SPECIES.vectorBitSize();
    }

    static Minima minima(float[] c, int n, int threads) {
        int parts = Math.clamp(c.length / CELLS_PER_THREAD, 1, threads);
        AtomicTwoSmallest shared = new AtomicTwoSmallest();
        IntStream.range(0, parts).parallel().forEach(part -> {
            TwoSmallest local = new TwoSmallest();
            int end = Ints.shareStart(c.length, parts, part + 1);
            for (int from = Ints.shareStart(c.length, parts, part); from < end; ) {
                int to = from + Math.min(CELLS_PER_CALL, end - from);
                if (!allAbove(c, from, to, local.threshold())) {
                    local.offerRange(c, from, to);
                }
                from = to;
            }
            shared.merge(local);
        });
        return shared.minima(n);
    }

    private static boolean allAbove(float[] c, int from, int to, float threshold) {
        int index = from;
        for (; index <= to - SPECIES.length(); index += SPECIES.length()) {
            if (!FloatVector.fromArray(SPECIES, c, index)
                    .compare(VectorOperators.GT, threshold)
                    .allTrue()) {
                return false;
            }
        }
        return index == to;
    }
}
