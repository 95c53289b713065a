package gradus.harness.matmul;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import gradus.core.matmul.Accuracy;
import gradus.core.matmul.Matrix;
import gradus.core.matmul.Minima;
import gradus.core.matmul.Product;
import gradus.core.matmul.SeededMatrix;
import gradus.core.matmul.Shape;
import gradus.harness.Doubt;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Products that are within the worst-case limit, made by a loop with a single running sum. */
class ProductDoubtsTest {

    @Test
    void aRunningSumThatStopsGrowingIsSpoiltAndItsLimitIsEmpty() {
        int k = 18_000_000;
        Matrix ones = filled(1, k, 1);
        List<Doubt> doubts = doubts(ones, new Matrix(k, 1, ones.values()), false);

        assertThat(doubts).extracting(Doubt::kind).containsExactly(Doubt.Kind.ROUNDING, Doubt.Kind.EMPTY_LIMIT);
        assertThat(doubts.getFirst().message()).contains("6.8%", "single running sum of 18,000,000 terms");
        assertThat(Doubt.allowVerdict(doubts)).isFalse();
    }

    @Test
    void aSpoiltCellDoesNotHideBehindALargeOne() {
        Matrix a = filled(2, 1_000_000, 0.1f);
        Arrays.fill(a.values(), 0, 1_000_000, 0x1p40f);

        assertThat(doubts(a, filled(1_000_000, 1, 1), false))
                .extracting(Doubt::kind)
                .containsExactly(Doubt.Kind.ROUNDING);
    }

    @Test
    void overflowedCellsAreCountedAlsoOutsideTheSample() {
        Matrix a = filled(700, 256, 1);
        for (int row = 100; row < 140; row++) {
            Arrays.fill(a.values(), row * 256, row * 256 + 2, 2e38f);
        }
        a.values()[0] = Float.POSITIVE_INFINITY; // An infinite input is no overflow.
        List<Doubt> doubts = doubts(a, filled(256, 700, 1), false);

        assertThat(doubts)
                .singleElement()
                .extracting(Doubt::message)
                .asString()
                .startsWith("28,000 of 490,000 cells overflowed and were not checked");
        assertThat(Doubt.allowVerdict(doubts)).isTrue();
    }

    @ParameterizedTest
    @CsvSource({
        "2e38 2e38 -2e38 -1e38, 1, false, unchecked",
        "2e38 -2e38 2e38 -1e38, 1, false, ''",
        "1e8 7 -1e8, 1, false, cancellation",
        "1e8 1 -1e8 -1, 1, false, cancellation",
        "1e-30 1e-30, 1e-30, false, underflow",
        "1 -1, 1, true, input-loss",
        "1 -1, 1, false, ''",
        "0.1 0.2, 0.3, true, ''",
        "0 0, 1, true, ''",
        "NaN Infinity, 1, false, ''"
    })
    void eachCauseIsToldApart(String row, float inB, boolean rounded, String cause) {
        String[] words = row.split(" ", -1);
        Matrix a = filled(1, words.length, 0);
        IntStream.range(0, words.length).forEach(p -> a.values()[p] = Float.parseFloat(words[p]));

        assertThat(doubts(a, filled(words.length, 1, inB), rounded).stream()
                        .map(Doubt::word)
                        .collect(joining()))
                .isEqualTo(cause);
    }

    @Test
    void ordinaryProductsLeaveNoDoubt() {
        for (Shape shape : List.of(new Shape(30, 30, 30), new Shape(4, 4, 200_000), Shape.square(1))) {
            assertThat(doubts(
                            SeededMatrix.a(shape, 1).toMatrix(),
                            SeededMatrix.b(shape, 1).toMatrix(),
                            true))
                    .isEmpty();
        }
        assertThat(doubts(filled(1, 4096, 0.1f), filled(4096, 2, 1), true)).isEmpty();
    }

    private static List<Doubt> doubts(Matrix a, Matrix b, boolean rounded) {
        Matrix c = Matrix.allocate("C", a.rows(), b.cols());
        Minima minima = Kernels.right(Shape.of(a, b), a.values(), b.values(), c.values());
        ProductCheck check = new ProductCheck(a, b, Product.of(c), minima, Accuracy.PER_CELL);
        check.anyInput();
        return check.doubts(c, rounded);
    }

    private static Matrix filled(int rows, int cols, float value) {
        Matrix matrix = Matrix.allocate("An input", rows, cols);
        Arrays.fill(matrix.values(), value);
        return matrix;
    }
}
