package gradus.harness.matmul.bench;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.within;

import gradus.core.Settings;
import gradus.core.matmul.HostJob;
import gradus.core.matmul.Matrix;
import gradus.core.matmul.Shape;
import gradus.harness.WrongResultException;
import gradus.harness.bench.Budget;
import gradus.harness.matmul.Kernels;
import gradus.harness.results.Measurement;
import java.util.List;
import java.util.stream.DoubleStream;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class InputKindTest {
    private static final int N = 60;

    private final Matrix a = Matrix.allocate("A", N, N);
    private final Matrix b = Matrix.allocate("B", N, N);

    @Test
    void eachKindHasItsStructure() {
        InputKind.RELU.fill(a, b, 1);
        assertThat(values(a).filter(value -> value == 0).count()).isBetween(1600L, 2000L);
        assertThat(values(b).map(value -> value * value).average().orElseThrow())
                .isCloseTo(1, within(0.1));

        InputKind.SOFTMAX.fill(a, b, 1);
        assertThat(values(a).skip(7 * N).limit(N).sum()).isCloseTo(1, within(1e-5));

        InputKind.KERNEL_SQUARED.fill(a, b, 1);
        assertThat(a.values()).isEqualTo(b.values());
        assertThat(List.of(a.get(5, 5), a.get(3, 9))).containsExactly(1f, a.get(9, 3));

        InputKind.TRIANGULAR.fill(a, b, 1);
        assertThat(values(a).filter(value -> value != 0).count()).isEqualTo(N * (N + 1) / 2);
        assertThat(List.of(a.get(3, 9), b.get(9, 3))).containsExactly(0f, a.get(9, 3));

        InputKind.LOGNORMAL.fill(a, b, 1);
        assertThat(b.get(3, 9)).isEqualTo(a.get(9, 3)).isPositive();
    }

    @ParameterizedTest
    @EnumSource(mode = EnumSource.Mode.EXCLUDE, names = "UNIFORM")
    void aRightKernelIsTimedWithNoDoubt(InputKind kind) {
        Measurement measured = measure(kind, Kernels::right);

        assertThat(measured.details(MatmulDetails.class).error()).isBetween(1e-10, 1e-6);
        assertThat(measured.remarks().doubt()).isNull();
    }

    @Test
    void aKernelThatIsWrongOnlyOnTheTimedInputsGetsNoTime() {
        HostJob.Kernel skipsAfterAZero =
                (shape, a, b, c) -> Kernels.firstTerms(a[1] == 0 ? 1 : shape.k(), shape, a, b, c);

        assertThatThrownBy(() -> measure(InputKind.TRIANGULAR, skipsAfterAZero))
                .isInstanceOf(WrongResultException.class)
                .hasMessageStartingWith("on triangular inputs");
    }

    @Test
    void deepBenchIsSeventeenShapes() {
        assertThat(NamedSizes.parse("DeepBench"))
                .hasSize(17)
                .doesNotHaveDuplicates()
                .contains(new Shape(512, 2, 500_000));
    }

    private static Measurement measure(InputKind kind, HostJob.Kernel kernel) {
        return new SeededProduct(new Shape(23, 31, 47), kind)
                .measure(Kernels.variant(kernel), Settings.defaults(), 1, new Budget(0.01));
    }

    private static DoubleStream values(Matrix matrix) {
        return IntStream.range(0, N * N).mapToDouble(i -> matrix.values()[i]);
    }
}
