package gradus.harness.matmul.bench;

import static gradus.harness.matmul.Kernels.firstTerms;
import static gradus.harness.matmul.Kernels.right;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import gradus.core.Rung;
import gradus.core.Settings;
import gradus.core.Tier;
import gradus.core.matmul.HostJob;
import gradus.core.matmul.MatmulJob;
import gradus.core.matmul.MatmulVariant;
import gradus.core.matmul.Minima;
import gradus.core.matmul.Shape;
import gradus.harness.WrongResultException;
import gradus.harness.bench.Budget;
import gradus.harness.matmul.Kernels;
import gradus.harness.results.Measurement;
import java.time.Duration;
import java.util.HashSet;
import java.util.OptionalDouble;
import java.util.Set;
import java.util.concurrent.atomic.AtomicInteger;
import org.apache.commons.lang3.function.Failable;
import org.junit.jupiter.api.Test;

class StopwatchTest {
    private static final Shape SMALL = Shape.square(48);

    @Test
    void timesARightKernelWhole() {
        Measurement measured = measure(SMALL, Kernels::right);
        assertThat(measured.details(MatmulDetails.class).measuredRows()).isEqualTo(48);
        assertThat(measured.samples()).hasSizeGreaterThanOrEqualTo(3).allMatch(seconds -> seconds > 0);
        assertThat(measured.details(MatmulDetails.class).error()).isBetween(1e-8, 1e-6);
    }

    @Test
    void aSlowKernelIsTimedOnSomeRowsAndScaledUp() {
        Measurement measured = measure(new Shape(10_000, 500, 500), (shape, a, b, c) -> {
            sleep(Duration.ofMillis(shape.m()));
            return right(shape, a, b, c);
        });
        assertThat(measured.details(MatmulDetails.class).measuredRows()).isLessThan(100);
        assertThat(measured.samples()).allMatch(seconds -> seconds > 9);
    }

    @Test
    void aPilotIsWarmedForItsOwnShape() {
        ColdForEachShape variant = new ColdForEachShape(OptionalDouble.empty());
        assertThat(variant.measure().extrapolated()).isFalse();
        assertThat(variant.warmed).hasSizeGreaterThan(1);
    }

    @Test
    void aRungThatExpectsToBeQuickNeedsNoPilot() {
        ColdForEachShape variant = new ColdForEachShape(OptionalDouble.of(1e-3));
        assertThat(variant.measure().extrapolated()).isFalse();
        assertThat(variant.warmed).containsExactly(ColdForEachShape.WHOLE);
    }

    /** Has a kernel for each shape, which is slow until it has been warmed. */
    private record ColdForEachShape(OptionalDouble estimate, Set<Shape> warmed) implements MatmulVariant {
        static final Shape WHOLE = Shape.square(200);

        ColdForEachShape(OptionalDouble estimate) {
            this(estimate, new HashSet<>());
        }

        Measurement measure() {
            return Stopwatch.measure(this, new SeededProduct(WHOLE), Settings.defaults(), 1, new Budget(4));
        }

        @Override
        public Rung rung() {
            return new Rung("cold", Tier.SEQUENTIAL, 0, "a test's kernel");
        }

        @Override
        public MatmulJob prepare(Shape shape, Settings settings) {
            return HostJob.of(shape, (s, a, b, c) -> {
                sleep(Duration.ofSeconds(warmed.contains(s) ? 0 : 1));
                return right(s, a, b, c);
            });
        }

        @Override
        public void warmUp(Shape shape, Settings settings) {
            warmed.add(shape);
        }

        @Override
        public OptionalDouble estimateSeconds(Shape shape, Settings settings) {
            return estimate;
        }
    }

    @Test
    void aKernelThatIsRightOnlyOnTheProbesGetsNoTime() {
        assertWrong(
                "on uniform values",
                (s, a, b, c) -> firstTerms(Kernels.looksLikeAProbe(b) ? s.k() : s.k() - 8, s, a, b, c));
    }

    @Test
    void aKernelThatCutsCornersOnceVerifiedGetsNoTime() {
        AtomicInteger calls = new AtomicInteger();
        assertWrong(
                "the timed calls", (s, a, b, c) -> firstTerms(calls.incrementAndGet() <= 3 ? s.k() : 1, s, a, b, c));
    }

    @Test
    void aKernelThatBendsItsInputsGetsNoTime() {
        assertWrong("changed its inputs", (shape, a, b, c) -> {
            a[5] = 0;
            return right(shape, a, b, c);
        });
    }

    @Test
    void aGpuRungIsVerifiedAndTimedByBothRoutes() {
        assertThat(measureAsOnAGpu(0).endToEnd().samples()).hasSizeGreaterThanOrEqualTo(3);
        assertThatThrownBy(() -> measureAsOnAGpu(1))
                .isInstanceOf(WrongResultException.class)
                .hasMessageContaining("on uniform values");
    }

    /** Its steps are right, while its whole call leaves out so many terms. */
    private static Measurement measureAsOnAGpu(int leftOut) {
        MatmulVariant variant = Kernels.jobs(Tier.GPU, shape -> new HostJob(shape) {
            @Override
            protected Minima compute(float[] a, float[] b, float[] c) {
                return right(shape, a, b, c);
            }

            @Override
            protected Minima doMultiply(float[] a, float[] b, float[] c) {
                return firstTerms(shape.k() - leftOut, shape, a, b, c);
            }
        });
        return Stopwatch.measure(variant, new SeededProduct(SMALL), Settings.defaults(), 1, new Budget(0.3));
    }

    private static void assertWrong(String problem, HostJob.Kernel kernel) {
        assertThatThrownBy(() -> measure(SMALL, kernel))
                .isInstanceOf(WrongResultException.class)
                .hasMessageContaining(problem);
    }

    private static Measurement measure(Shape shape, HostJob.Kernel kernel) {
        return Stopwatch.measure(
                Kernels.variant(kernel), new SeededProduct(shape), Settings.defaults(), 1, new Budget(0.3));
    }

    /** Not a park, which ends at once if an earlier wait left its permit. */
    private static void sleep(Duration time) {
        Failable.run(() -> Thread.sleep(time));
    }
}
