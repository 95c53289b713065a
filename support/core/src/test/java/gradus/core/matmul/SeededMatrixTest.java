package gradus.core.matmul;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import gradus.core.matmul.SeededMatrix.Fill;
import java.util.DoubleSummaryStatistics;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class SeededMatrixTest {
    private static final Shape SHAPE = Shape.square(300);

    /** A seed in a stored result must make the same inputs for ever. These are SplitMix64's published outputs. */
    @Test
    void theGeneratorNeverChanges() {
        SeededMatrix matrix = new SeededMatrix(1, 2, Fill.UNIFORM, 0);
        assertThat(matrix.get(0, 0)).isEqualTo((0xE220A8 - (1 << 24)) * 0x1p-23f);
        assertThat(matrix.get(0, 1)).isEqualTo(0x6E789E * 0x1p-23f);
        assertThat(SeededMatrix.a(SHAPE, 0).seed()).isEqualTo(0xE220A8397B1DCDAFL);
        assertThat(SeededMatrix.b(SHAPE, 0).seed()).isEqualTo(0x6E789E6AA1B965F4L);
    }

    @Test
    void isUniformInMinusOneToOne() {
        DoubleSummaryStatistics cells = summary(SeededMatrix.a(SHAPE, 1));
        assertThat(cells.getMin()).isBetween(-1.0, -0.999);
        assertThat(cells.getMax()).isBetween(0.999, Math.nextDown(1.0));
        assertThat(cells.getAverage()).isCloseTo(0, within(0.01));
    }

    @Test
    void aBlockIsTheSameAsInTheWhole() {
        SeededMatrix b = SeededMatrix.b(SHAPE, 5);
        float[] alone = new float[10];
        float[] fromWhole = new float[10];
        b.copyRow(299, 123, 8, alone, 2);
        b.toMatrix().copyRow(299, 123, 8, fromWhole, 2);
        assertThat(alone).isEqualTo(fromWhole);
    }

    @Test
    void aSquareSelectionIsAPermutation() {
        SeededMatrix selection = new SeededMatrix(64, 64, Fill.SELECTION, -9);
        for (int line = 0; line < 64; line++) {
            int at = line;
            assertThat(IntStream.range(0, 64).filter(j -> selection.get(at, j) == 1))
                    .hasSize(1);
            assertThat(IntStream.range(0, 64).filter(i -> selection.get(i, at) == 1))
                    .hasSize(1);
        }
    }

    private static DoubleSummaryStatistics summary(SeededMatrix matrix) {
        float[] values = matrix.toMatrix().values();
        return IntStream.range(0, values.length).mapToDouble(i -> values[i]).summaryStatistics();
    }
}
