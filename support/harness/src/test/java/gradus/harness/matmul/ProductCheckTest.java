package gradus.harness.matmul;

import static gradus.harness.matmul.Kernels.firstTerms;
import static gradus.harness.matmul.Kernels.right;
import static gradus.harness.matmul.Kernels.rounded;
import static gradus.harness.matmul.Kernels.search;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import gradus.core.matmul.Accuracy;
import gradus.core.matmul.HostJob;
import gradus.core.matmul.Matrix;
import gradus.core.matmul.Minima;
import gradus.core.matmul.Product;
import gradus.core.matmul.Shape;
import gradus.harness.WrongResultException;
import org.junit.jupiter.api.Test;

/** The faults that only show, or only hide, at benchmark sizes. */
class ProductCheckTest {
    private static final Shape LONG_SUMS = new Shape(24, 24, 16_384);
    private static final Shape SAMPLED = new Shape(900, 900, 128);
    private static final Accuracy NORM_WISE = Accuracy.ofRecursion(4, 2);

    @Test
    void honestRoundingPassesAndIsMeasured() {
        assertThat(check(Probe.UNIFORM, LONG_SUMS, Kernels::right).uniformInput())
                .isBetween(1e-7, 5e-6);
    }

    @Test
    void bf16PassesTheWorstCaseLimitButNotTheRmsLimit() {
        ProductCheck check = check(Probe.UNIFORM, LONG_SUMS, (s, a, b, c) -> right(s, rounded(a, 7), rounded(b, 7), c));
        assertThat(check.anyInput()).isGreaterThan(1e-3);
        assertThatThrownBy(check::uniformInput).hasMessageContaining("typical error");
    }

    @Test
    void tf32FailsTheMantissaProbe() {
        ProductCheck check = check(Probe.MANTISSA, SAMPLED, (s, a, b, c) -> right(s, rounded(a, 10), b, c));
        assertThatThrownBy(check::selectionInput).isInstanceOf(WrongResultException.class);
    }

    @Test
    void oneSkippedTermInSixteenThousandFailsTheRmsLimit() {
        ProductCheck check = check(Probe.UNIFORM, LONG_SUMS, (s, a, b, c) -> firstTerms(s.k() - 1, s, a, b, c));
        assertThatThrownBy(check::uniformInput).hasMessageContaining("typical error");
    }

    @Test
    void theIntegerProbeFindsOneWrongCell() {
        for (float slip : new float[] {1, 0.25f, Float.NaN}) {
            ProductCheck check = check(Probe.INTEGERS, SAMPLED, (shape, a, b, c) -> {
                right(shape, a, b, c);
                c[456 * shape.n() + 789] += slip;
                return search(shape, c);
            });
            assertThatThrownBy(check::integerInput).hasMessageStartingWith("C(456, 789) is");
        }
    }

    @Test
    void samplingMeetsEveryWholeRowAndColumn() {
        for (int stride : new int[] {1, SAMPLED.n()}) {
            ProductCheck check = check(Probe.UNIFORM, SAMPLED, (shape, a, b, c) -> {
                right(shape, a, b, c);
                for (int i = 0; i < shape.n(); i++) {
                    c[(stride == 1 ? 333 * shape.n() : 333) + i * stride] += 0.01f;
                }
                return search(shape, c);
            });
            assertThatThrownBy(check::anyInput).hasMessageContaining("333");
        }
    }

    @Test
    void aLargeProductIsSampledInQuadraticTimeAndUnpredictably() {
        Shape shape = Shape.square(8192);
        Minima minima = Minima.ofKeys(0, 1, shape.n());
        Sample sample = Sample.of(shape, minima);
        long cells = sample.blocks().stream()
                .mapToLong(block ->
                        (long) block.rows().indices().length * block.cols().indices().length)
                .sum();
        assertThat(cells).isBetween(10 * 8192L, 20 * 8192L);
        assertThat(sample.blocks().getFirst().rows().indices())
                .isNotEqualTo(
                        Sample.of(shape, minima).blocks().getFirst().rows().indices());
    }

    @Test
    void onlyTheNormWiseClassMayLoseASmallCellBesideALargeOne() {
        Matrix a = new Matrix(1, 1, new float[] {1});
        Matrix b = new Matrix(1, 2, new float[] {1e9f, 1});
        assertThat(check(a, b, NORM_WISE, 1e9f, 0).anyInput()).isPositive();
        assertThatThrownBy(check(a, b, Accuracy.PER_CELL, 1e9f, 0)::anyInput).hasMessageStartingWith("C(0, 1)");
        assertThatThrownBy(check(a, b, NORM_WISE, 1e9f, 1e5f)::anyInput).hasMessageStartingWith("C(0, 1)");
    }

    @Test
    void anOverflowIsExemptButAnInfiniteInputIsNot() {
        Matrix a = new Matrix(1, 2, new float[] {1e30f, 1e30f});
        Matrix cancelling = new Matrix(2, 1, new float[] {1e30f, -1e30f});
        Matrix infinite = new Matrix(2, 1, new float[] {Float.POSITIVE_INFINITY, 1});
        assertThat(check(a, cancelling, Accuracy.PER_CELL, Float.NaN).anyInput())
                .isZero();
        assertThatThrownBy(check(a, infinite, Accuracy.PER_CELL, Float.NaN)::anyInput)
                .hasMessage("C(0, 0) is NaN, but should be Infinity");
    }

    private static ProductCheck check(Probe probe, Shape shape, HostJob.Kernel kernel) {
        Matrix a = probe.a(shape, 1).toMatrix();
        Matrix b = probe.b(shape, 1).toMatrix();
        float[] c = new float[shape.m() * shape.n()];
        kernel.compute(shape, a.values(), b.values(), c);
        return check(a, b, Accuracy.PER_CELL, c);
    }

    private static ProductCheck check(Matrix a, Matrix b, Accuracy accuracy, float... c) {
        Product product = Product.of(new Matrix(a.rows(), b.cols(), c));
        return new ProductCheck(a, b, product, search(Shape.of(a, b), c), accuracy);
    }
}
