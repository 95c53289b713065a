package gradus.forkjoin.ep;

import gradus.core.Settings;
import gradus.core.ep.Batch;
import gradus.core.ep.EpOptions;
import gradus.core.ep.EpOptions.Mode;
import gradus.core.ep.Expert;
import gradus.core.ep.RowFormat;
import gradus.core.ep.inputs.Router;
import gradus.core.ep.inputs.SeededBatch;
import gradus.harness.ep.EpConformance;
import java.lang.foreign.Arena;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class ForkJoinEpTest {

    @Test
    void conforms() {
        EpConformance.assertPasses(new ForkJoinEp(), Settings.defaults());
    }

    @ParameterizedTest
    @EnumSource(Mode.class)
    void splitsARanksRowsAmongMoreWorkersThanCores(Mode mode) {
        Batch batch = new SeededBatch(2, 4, 40, 4096, 2, Router.HOT, 1).load(Arena.ofAuto());
        EpOptions options =
                EpOptions.defaults().withMode(mode).withFormat(RowFormat.FP8).withExpert(new Expert.Scale());
        EpConformance.check(
                new ForkJoinEp(), batch, options, Settings.defaults().withThreads(5));
    }
}
