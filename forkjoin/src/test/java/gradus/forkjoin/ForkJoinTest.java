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
import java.util.concurrent.atomic.AtomicIntegerArray;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ForkJoinTest {

    @ParameterizedTest
    @CsvSource({"forkjoin, 2, 1e9", "forkjoin, 7, 1e7", "strassen, 2, Infinity", "strassen, 5, 1e7"})
    void conforms(String name, int threads, double maxFlops) {
        Conformance.assertPasses(Matmul.variant(name), Settings.defaults().withThreads(threads), maxFlops);
    }

    @ParameterizedTest
    @CsvSource({"1, 1000, 48, 5, 2", "3, 1000, 48, 5, 2", "16, 1024, 48, 16, 2", "16, 47, 48, 9, 9", "5, 333, 1, 1, 1"})
    void aTreeCoversEveryCellOnceInPiecesThatFit(int workers, int rows, int height, int cols, int width) {
        AtomicIntegerArray visits = new AtomicIntegerArray(rows * cols);
        try (TaskPool pool = new TaskPool(workers)) {
            pool.run(() -> ForkJoin.Split.forEach(Range.upTo(rows), height, Range.upTo(cols), width, (part, block) -> {
                assertThat(part.size()).isBetween(1, height);
                assertThat(block.size()).isBetween(1, width);
                for (int i = part.start(); i < part.end(); i++) {
                    for (int j = block.start(); j < block.end(); j++) {
                        visits.incrementAndGet(i * cols + j);
                    }
                }
            }));
        }
        assertThat(IntStream.range(0, rows * cols).map(visits::get)).containsOnly(1);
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
