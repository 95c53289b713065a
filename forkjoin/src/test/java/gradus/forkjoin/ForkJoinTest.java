package gradus.forkjoin;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import gradus.core.RunFailedException;
import gradus.core.Settings;
import gradus.core.matmul.Matmul;
import gradus.harness.matmul.Conformance;
import gradus.simd.gemm.Range;
import java.time.Duration;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ForkJoinTest {

    @ParameterizedTest
    @CsvSource({"forkjoin, 2, 1e9", "forkjoin, 7, 1e7", "strassen, 2, Infinity", "strassen, 5, 1e7"})
    void conforms(String name, int threads, double maxFlops) {
        Conformance.assertPasses(Matmul.variant(name), Settings.defaults().withThreads(threads), maxFlops);
    }

    @Test
    void aTaskThatThrowsFailsTheRunOnceTheOthersHaveEnded() {
        AtomicInteger ended = new AtomicInteger();
        try (TaskPool pool = new TaskPool(3)) {
            assertThatThrownBy(() ->
                            pool.run(() -> ForkJoin.Split.forEach(Range.upTo(1000), 1, Range.upTo(1), 1, (step, _) -> {
                                if (step.start() == 17) {
                                    throw new ArithmeticException("on purpose");
                                }
                                ended.incrementAndGet();
                            })))
                    .isInstanceOf(RunFailedException.class)
                    .hasRootCauseMessage("on purpose");
            assertThat(ended).hasValue(999);
        }
    }

    @Test
    void keepsToItsThreadCountAndEndsThemOnClose() throws InterruptedException {
        Set<Thread> threads = ConcurrentHashMap.newKeySet();
        try (TaskPool pool = new TaskPool(3)) {
            pool.run(() -> ForkJoin.Split.forEach(
                    Range.upTo(500), 1, Range.upTo(100), 1, (_, _) -> threads.add(Thread.currentThread())));
        }
        assertThat(threads).hasSizeBetween(1, 3);
        for (Thread thread : threads) {
            assertThat(thread.join(Duration.ofSeconds(30))).isTrue();
        }
    }
}
