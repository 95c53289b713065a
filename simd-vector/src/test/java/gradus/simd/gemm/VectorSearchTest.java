package gradus.simd.gemm;

import static org.assertj.core.api.Assertions.assertThat;

import gradus.core.matmul.TwoSmallest;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;

class VectorSearchTest {
    private static final float[] AWKWARD = {
        Float.NaN, Float.POSITIVE_INFINITY, 1, Float.MIN_VALUE, 0f, -0f, -Float.MIN_VALUE, -1, Float.NEGATIVE_INFINITY
    };

    @Property(seed = "1", tries = 500)
    void agreesWithTheScalarSearchInAnyOrderOfRows(@ForAll long seed) {
        Random random = new Random(seed);
        int cols = random.nextInt(1, 70), kinds = random.nextInt(1, AWKWARD.length + 1);
        float[] c = new float[4 * cols];
        for (int at = 0; at < c.length; at++) {
            c[at] = AWKWARD[random.nextInt(1 + random.nextInt(kinds))];
        }
        List<Integer> rows = new ArrayList<>(List.of(0, 1, 2, 3));
        Collections.shuffle(rows, random);
        TwoSmallest scalar = new TwoSmallest(), vector = new TwoSmallest();
        scalar.offerRange(c, 0, c.length);
        rows.forEach(row -> VectorSearch.offer(c, row * cols, cols, row * cols, vector));
        assertThat(vector.minima(cols)).isEqualTo(scalar.minima(cols));
    }
}
