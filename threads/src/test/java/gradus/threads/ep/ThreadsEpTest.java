package gradus.threads.ep;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import gradus.core.RunFailedException;
import gradus.core.Settings;
import gradus.core.ep.Batch;
import gradus.core.ep.EpJob;
import gradus.core.ep.EpOptions;
import gradus.core.ep.EpOptions.Mode;
import gradus.core.ep.RowFormat;
import gradus.core.ep.Rows;
import gradus.core.ep.StreamingStores;
import gradus.core.ep.inputs.Router;
import gradus.core.ep.inputs.SeededBatch;
import gradus.harness.bench.Fork;
import gradus.harness.ep.EpConformance;
import java.lang.foreign.Arena;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;

class ThreadsEpTest {

    @Test
    void conforms() {
        EpConformance.assertPasses(new ThreadsEp(), Settings.defaults());
    }

    /** In a JVM that starts as the bench's would, with enough rows to stream. */
    @Test
    @Tag("slow")
    @EnabledOnOs(value = OS.LINUX, architectures = "amd64")
    void streamingStoresGiveTheSameBits() {
        Fork.Reply<Boolean> reply = Fork.call(new Streamed(), Duration.ofMinutes(2));
        assertThat(reply.value()).as(reply.reason()).isTrue();
    }

    private record Streamed() implements Fork.Task<Boolean> {
        @Override
        public Map<String, String> environment() {
            return new ThreadsEp().environment();
        }

        @Override
        public Boolean run() {
            Batch batch = new SeededBatch(4, 4, 601, 7168, 4, Router.UNIFORM, 1).load(Arena.ofAuto());
            EpOptions fp8 = EpOptions.defaults().withFormat(RowFormat.FP8);
            for (Mode mode : Mode.values()) {
                EpConformance.check(new ThreadsEp(), batch, fp8.withMode(mode), Settings.defaults());
            }
            return StreamingStores.areOn();
        }
    }

    @Test
    void aFailingRankIsNamedAndHoldsNobodyUp() {
        Batch batch = new SeededBatch(3, 3, 2, 8, 2, Router.UNIFORM, 1).load(Arena.ofAuto());
        Rows readOnly = new Rows(Rows.zeros(2, 8).memory().asReadOnly(), 2, 8, RowFormat.BF16, 16);
        List<Rows> out = List.of(Rows.zeros(2, 8), readOnly, Rows.zeros(2, 8));
        try (EpJob job = new ThreadsEp().prepare(batch.shape(Mode.NORMAL), EpOptions.defaults(), Settings.defaults())) {
            assertThatThrownBy(() -> job.run(batch, out))
                    .isInstanceOf(RunFailedException.class)
                    .hasMessageContainingAll("ank 1", "combine");
        }
    }
}
