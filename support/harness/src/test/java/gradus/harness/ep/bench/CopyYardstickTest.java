package gradus.harness.ep.bench;

import static org.assertj.core.api.Assertions.assertThatThrownBy;

import gradus.core.Settings;
import gradus.core.ep.Batch;
import gradus.core.ep.Ep;
import gradus.core.ep.EpJob;
import gradus.core.ep.EpOptions;
import gradus.core.ep.EpOptions.Mode;
import gradus.core.ep.inputs.Router;
import gradus.core.ep.inputs.SeededBatch;
import gradus.harness.WrongResultException;
import gradus.harness.ep.EpConformance;
import java.lang.foreign.Arena;
import java.util.List;
import org.junit.jupiter.api.Test;

class CopyYardstickTest {
    private final Batch batch = new SeededBatch(2, 4, 9, 100, 2, Router.UNIFORM, 1).load(Arena.ofAuto());

    @Test
    void conforms() {
        EpConformance.assertPasses(new CopyYardstick(), Settings.defaults());
    }

    @Test
    void itsCheckFailsIfNothingWasCopied() {
        try (EpJob job =
                new CopyYardstick().prepare(batch.shape(Mode.NORMAL), EpOptions.defaults(), Settings.defaults())) {
            job.load(batch, List.of());
            assertThatThrownBy(job::fetch).isInstanceOf(WrongResultException.class);
        }
    }

    @Test
    void isRefusedAsALayer() {
        assertThatThrownBy(() -> Ep.run("copy", batch, EpOptions.defaults())).hasMessageContaining("computes no layer");
    }
}
