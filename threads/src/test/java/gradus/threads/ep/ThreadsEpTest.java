package gradus.threads.ep;

import static org.assertj.core.api.Assertions.assertThatThrownBy;

import gradus.core.RunFailedException;
import gradus.core.Settings;
import gradus.core.ep.Batch;
import gradus.core.ep.EpJob;
import gradus.core.ep.EpOptions;
import gradus.core.ep.EpOptions.Mode;
import gradus.core.ep.RowFormat;
import gradus.core.ep.Rows;
import gradus.core.ep.inputs.Router;
import gradus.core.ep.inputs.SeededBatch;
import gradus.harness.ep.EpConformance;
import java.lang.foreign.Arena;
import java.util.List;
import org.junit.jupiter.api.Test;

class ThreadsEpTest {

    @Test
    void conforms() {
        EpConformance.assertPasses(new ThreadsEp(), Settings.defaults());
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
