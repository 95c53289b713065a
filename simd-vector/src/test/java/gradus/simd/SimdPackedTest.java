package gradus.simd;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;

import gradus.core.matmul.CellKey;
import gradus.core.matmul.Matrix;
import gradus.core.matmul.TwoSmallest;
import gradus.simd.gemm.Block;
import gradus.simd.gemm.Blocking;
import gradus.simd.gemm.Gemm;
import gradus.simd.gemm.Output;
import java.util.Random;
import net.jqwik.api.Example;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.IntRange;

class SimdPackedTest {
    private static final int FIRST_INDEX = Matrix.MAX_CELLS - 100_000, INDEX_STRIDE = 1000;

    /** The buffers are made for a smaller product, so that every loop repeats. */
    @Property(seed = "1", tries = 150)
    void updatesAndSearchesABlockWithinALargerArray(
            @ForAll @IntRange(max = 30) int m,
            @ForAll @IntRange(max = 90) int n,
            @ForAll @IntRange(max = 20) int k,
            @ForAll boolean adds) {
        Random random = new Random(m + 31L * n + k);
        Block a = within(random, m, k), b = within(random, k, n), c = within(random, m, n);
        float[] expected = c.data().clone();
        TwoSmallest expectedSearch = new TwoSmallest();
        for (int i = 0; i < m; i++) {
            for (int j = 0; j < n; j++) {
                float sum = adds ? expected[c.index(i, j)] : 0;
                for (int p = 0; p < k; p++) {
                    sum += a.data()[a.index(i, p)] * b.data()[b.index(p, j)];
                }
                expected[c.index(i, j)] = sum;
                expectedSearch.offer(sum, FIRST_INDEX + i * INDEX_STRIDE + j);
            }
        }
        Output output = adds ? new Output(c, 5L + k).from(5) : new Output(c, k);
        TwoSmallest search;
        try (Gemm gemm = SimdPacked.gemm(12, 20, 7)) {
            search = gemm.multiply(a, b, output.searchedAs(FIRST_INDEX, INDEX_STRIDE));
        }
        assertThat(c.data()).isEqualTo(expected);
        assertThat(search.firstKey()).isEqualTo(expectedSearch.firstKey());
        assertThat(search.secondKey()).isEqualTo(expectedSearch.secondKey());
    }

    @Example
    void searchesOnlyFinishedCellsAndRefusesWorkOnceClosed() {
        Random random = new Random(1);
        Block a = within(random, 9, 9), b = within(random, 9, 9);
        Output unfinished = new Output(within(random, 9, 9), 27).from(9);
        Gemm gemm = SimdPacked.gemm(9, 9, 9);
        TwoSmallest search = gemm.multiply(a, b, unfinished);
        gemm.close();
        assertThat(search.firstKey()).isEqualTo(CellKey.NONE);
        assertThatIllegalStateException().isThrownBy(() -> gemm.multiply(a, b, unfinished));
    }

    @Property(seed = "1", tries = 500)
    void buffersStaySmallAtAnySize(
            @ForAll @IntRange(max = Matrix.MAX_CELLS) int m,
            @ForAll @IntRange(max = Matrix.MAX_CELLS) int n,
            @ForAll @IntRange(max = Matrix.MAX_CELLS) int k,
            @ForAll @IntRange(min = 1, max = 4096) int workers) {
        Blocking blocking = Blocking.of(m, n, k, workers, true);
        assertThat(blocking.mc() * Blocking.A_ROW_BYTES).isBetween(1L, 20_000_000L);
        assertThat((long) blocking.kc() * blocking.nc() * Float.BYTES)
                .isBetween(1L, Math.min(20_000_000L, 5_000_000L * workers));
    }

    /** Small integers other than zero, so that sums are exact, with a margin of them on every side. */
    private static Block within(Random random, int rows, int cols) {
        float[] data = new float[(rows + 3) * (cols + 5)];
        for (int at = 0; at < data.length; at++) {
            data[at] = random.nextInt(1, 4) * (random.nextBoolean() ? 1 : -1);
        }
        return Block.of(data, rows + 3, cols + 5).part(1, 2, rows, cols);
    }
}
