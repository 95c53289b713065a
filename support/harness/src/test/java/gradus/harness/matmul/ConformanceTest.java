package gradus.harness.matmul;

import static gradus.harness.matmul.Kernels.firstTerms;
import static gradus.harness.matmul.Kernels.right;
import static gradus.harness.matmul.Kernels.rounded;
import static gradus.harness.matmul.Kernels.search;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import gradus.core.Settings;
import gradus.core.matmul.Cell;
import gradus.core.matmul.HostJob;
import gradus.core.matmul.MatmulVariant;
import gradus.core.matmul.Minima;
import gradus.core.matmul.TwoSmallest;
import java.util.Arrays;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;

/** The suite is only worth passing if it can be failed: each kernel here has one classic fault. */
class ConformanceTest {
    private static final double SMALL = 3e6;

    @Test
    void acceptsARightKernel() {
        Conformance.assertPasses(Kernels.variant(Kernels::right), Settings.defaults());
    }

    @Test
    void caseNamesAreDistinct() {
        assertThat(Cases.all()).extracting(Case::name).doesNotHaveDuplicates();
    }

    @Test
    void assertPassesThrowsOnAWrongKernel() {
        MatmulVariant idle = Kernels.variant((shape, _, _, c) -> search(shape, c));
        assertThatThrownBy(() -> Conformance.assertPasses(idle, Settings.defaults(), 200))
                .isInstanceOf(AssertionError.class)
                .hasMessageContaining("4x4x4 tiny answers: C(0, 0) is NaN, but should be 3.9999996E-8");
    }

    @Test
    void rejectsADroppedKTail() {
        assertRejected("17x17x17 small integers", "should be", (s, a, b, c) -> firstTerms(s.k() / 8 * 8, s, a, b, c));
    }

    @Test
    void rejectsATransposedB() {
        assertRejected("16x16x16 small integers", "should be", (shape, a, b, c) -> {
            float[] transposed = new float[b.length];
            for (int i = 0; i < b.length; i++) {
                transposed[i] = b[i % shape.n() * shape.k() + i / shape.n()];
            }
            return right(shape, a, transposed, c);
        });
    }

    @Test
    void rejectsAnUnwrittenEdge() {
        HostJob.Kernel skipsLastCell = (shape, a, b, c) -> {
            float before = c[c.length - 1];
            right(shape, a, b, c);
            c[c.length - 1] = before;
            return search(shape, c);
        };
        assertRejected("minima in the ragged corner", "C(34, 78) is NaN, but should be -55803.0", skipsLastCell);
        assertRejected("every cell is NaN", "C(132, 146) was never written", skipsLastCell);
    }

    @Test
    void rejectsBf16Rounding() {
        assertRejected("full mantissas", "should be", (s, a, b, c) -> right(s, rounded(a, 7), rounded(b, 7), c));
    }

    @Test
    void rejectsASecondMinimumLostInsideAWorker() {
        assertRejected("both minima in one vector", "3.0 at (40, 16)", (shape, a, b, c) -> {
            right(shape, a, b, c);
            TwoSmallest merged = new TwoSmallest();
            for (int row = 0; row < shape.m(); row++) {
                TwoSmallest worker = new TwoSmallest();
                worker.offerRange(c, row * shape.n(), (row + 1) * shape.n());
                merged.offerKey(worker.firstKey());
            }
            return merged.minima(shape.n());
        });
    }

    @Test
    void rejectsAValueTornFromItsIndex() {
        assertRejected("first and last workers", "given as 2.0 at (132, 146)", (shape, a, b, c) -> {
            Minima minima = right(shape, a, b, c);
            Cell other = minima.cells().getLast();
            return new Minima(new Cell(minima.first().value(), other.row(), other.col()), minima.second());
        });
    }

    @Test
    void rejectsATieGivenToTheLaterCell() {
        assertRejected("a tie between workers", "the minima are given as", (shape, a, b, c) -> {
            Minima minima = right(shape, a, b, c);
            Cell last = minima.cells().getLast();
            return last.value() == minima.first().value() ? new Minima(last, Optional.of(minima.first())) : minima;
        });
    }

    @Test
    void rejectsAllNaN() {
        assertRejected("tiny answers", "C(0, 0) is NaN, but should be 3.9999996E-8", filledWith(Float.NaN));
    }

    @Test
    void rejectsAllZero() {
        assertRejected("tiny answers", "C(0, 0) is 0.0, but should be 3.9999996E-8", filledWith(0));
    }

    @Test
    void rejectsSkippedTermsOnAnythingButTheProbes() {
        assertRejected(
                "97x101x103 uniform values",
                "should be",
                (s, a, b, c) -> firstTerms(Kernels.looksLikeAProbe(b) ? s.k() : s.k() - 1, s, a, b, c));
    }

    @Test
    void rejectsChangedInputs() {
        assertRejected("small integers", "changed its inputs", (shape, a, b, c) -> {
            Arrays.fill(a, 0);
            return right(shape, a, b, c);
        });
    }

    @Test
    void rejectsBitsThatChangeFromRunToRun() {
        AtomicInteger runs = new AtomicInteger();
        assertRejected("97x101x103 uniform values", "different bits", (shape, a, b, c) -> {
            right(shape, a, b, c);
            c[0] += runs.incrementAndGet() % 5 * Math.ulp(c[0]);
            return search(shape, c);
        });
    }

    @Test
    void rejectsMinimaLeftOverFromAnEarlierProduct() {
        assertRejected("7x7x7 small integers", "the minima are given as", Kernels.jobs(shape -> {
            TwoSmallest neverReset = new TwoSmallest();
            return HostJob.of(shape, (_, a, b, c) -> {
                right(shape, a, b, c);
                neverReset.offerRange(c, 0, c.length);
                return neverReset.minima(shape.n());
            });
        }));
    }

    @Test
    void rejectsAProbeThatRanOnAFallback() {
        assertRejected("small integers", "tested a fallback", Kernels.jobs(shape -> new HostJob(shape) {
            @Override
            protected Minima compute(float[] a, float[] b, float[] c) {
                return right(shape, a, b, c);
            }

            @Override
            public Optional<String> fallback() {
                return Optional.of("the input looked hard");
            }
        }));
    }

    @Test
    void reportsACrashAndCarriesOn() {
        assertRejected("2x5x3 small integers", "threw java.lang.IllegalStateException: broken", (_, _, _, _) -> {
            throw new IllegalStateException("broken");
        });
    }

    private static HostJob.Kernel filledWith(float value) {
        return (shape, _, _, c) -> {
            Arrays.fill(c, value);
            return search(shape, c);
        };
    }

    private static void assertRejected(String inCase, String problem, HostJob.Kernel kernel) {
        assertRejected(inCase, problem, Kernels.variant(kernel));
    }

    private static void assertRejected(String inCase, String problem, MatmulVariant variant) {
        assertThat(Conformance.run(variant, Settings.defaults(), SMALL).failures())
                .filteredOn(failure -> failure.name().contains(inCase))
                .anySatisfy(failure -> assertThat(failure.problem()).contains(problem));
    }
}
