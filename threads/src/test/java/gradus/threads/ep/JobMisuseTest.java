package gradus.threads.ep;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import gradus.core.BadInputException;
import gradus.core.Settings;
import gradus.core.ep.Batch;
import gradus.core.ep.Ep;
import gradus.core.ep.EpJob;
import gradus.core.ep.EpOptions;
import gradus.core.ep.EpOptions.Mode;
import gradus.core.ep.Routing;
import gradus.core.ep.RowFormat;
import gradus.core.ep.RowKernels;
import gradus.core.ep.Rows;
import java.lang.foreign.Arena;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Every rung's job has the same life cycle, so two rungs stand for all. */
class JobMisuseTest {

    @ParameterizedTest
    @ValueSource(strings = {"simd", "threads"})
    void twoThreadsGetRightSumsOrARefusal(String variant) {
        AtomicInteger refusals = new AtomicInteger();
        try (EpJob job = prepare(variant)) {
            Stream.of(4, 8)
                    .map(value -> CompletableFuture.runAsync(
                            () -> {
                                for (int round = 0; round < 200 || refusals.get() == 0; round++) {
                                    List<Rows> out = output();
                                    try {
                                        job.run(batch(value), out);
                                        assertThat(out.getFirst().get(0, 0)).isEqualTo((float) value);
                                    } catch (IllegalStateException refusal) {
                                        assertThat(refusal).hasMessageContaining("Another thread is using this job");
                                        refusals.incrementAndGet();
                                    }
                                }
                            },
                            Thread.ofPlatform()::start))
                    .toList()
                    .forEach(CompletableFuture::join);
        }
    }

    @Test
    void aThreadWhoseBatchWasReplacedBetweenItsStepsIsTold() {
        try (EpJob job = prepare("simd")) {
            List<Rows> out = output();
            job.load(batch(4), out);
            CompletableFuture.runAsync(() -> job.run(batch(8), output()), Thread.ofPlatform()::start)
                    .join();
            assertThatThrownBy(job::dispatch).hasMessageContaining("Another thread has loaded");
            job.run(batch(4), out);
            assertThat(out.getFirst().get(0, 0)).isEqualTo(4);
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"simd", "threads"})
    void staleRowsStepsOutOfOrderAndAClosedJobAreRefused(String variant) {
        EpJob job = prepare(variant);
        try (job) {
            job.load(batch(4), output());
            job.dispatch();
            Rows rows = job.received(0).rows();
            assertThat(rows.toFloats()).containsExactly(4, 4);
            assertThatThrownBy(job::fetch).hasMessageContaining("after combine");
            job.runExperts();
            assertThatThrownBy(rows::toFloats).hasMessageContaining("stale");
        }
        assertThatThrownBy(job::combine).hasMessageContaining("closed");
        assertThatThrownBy(() -> job.run(batch(4), output())).hasMessageContaining("closed");
    }

    @Test
    void rowsThatOverlapAreRefused() {
        Rows one = Rows.zeros(1, 1), wide = Rows.zeros(2, 256);
        try (EpJob job = prepare("simd")) {
            assertThatThrownBy(() -> job.run(batch(4), List.of(one, one)))
                    .isInstanceOf(BadInputException.class)
                    .hasMessageContaining("overlap");
        }
        Rows inPlace = new Rows(wide.memory(), 2, 256, RowFormat.FP8, wide.pitch());
        assertThatThrownBy(() -> new RowKernels().cast(inPlace, wide)).hasMessageContaining("overlap");
    }

    private static EpJob prepare(String variant) {
        return Ep.prepare(variant, batch(0).shape(Mode.NORMAL), EpOptions.defaults(), Settings.defaults());
    }

    /** Each of two ranks has one token, which visits both. */
    private static Batch batch(float value) {
        Routing both = Routing.of(2, new int[] {0, 1}, new float[] {.5f, .5f});
        return new Batch(2, List.of(Rows.of(1, value), Rows.of(1, value)), List.of(both, both));
    }

    private static List<Rows> output() {
        return batch(0).allocateOutput(Arena.ofAuto());
    }
}
