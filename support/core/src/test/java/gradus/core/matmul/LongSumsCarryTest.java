package gradus.core.matmul;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.withinPercentage;

import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class LongSumsCarryTest {

    /** The panels' sums are given, so the largest k takes no matrices. Without the carry the result is 2% off. */
    @ParameterizedTest
    @ValueSource(ints = {1024, 1023, 700})
    void keepsTheLongestSumAccurate(int depth) {
        long k = Matrix.MAX_CELLS;
        LongSums sums = new LongSums(1, k, 1024);
        float[] c = new float[1];
        for (long start = 0, end; start < k; start = end) {
            end = Math.min(k, start + depth);
            c[0] += 0.1f * (end - start);
            if (sums.isDue(start, end)) {
                sums.carry(c, 0, 0, 1, end);
            }
        }
        assertThat((double) c[0]).isCloseTo(0.1 * k, withinPercentage(0.005));
    }
}
