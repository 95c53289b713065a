package gradus.harness.ep.bench;

import static org.assertj.core.api.Assertions.assertThat;

import gradus.core.ep.EpOptions;
import gradus.core.ep.EpOptions.Mode;
import gradus.core.ep.inputs.Router;
import gradus.core.ep.inputs.SeededBatch;
import java.util.List;
import org.junit.jupiter.api.Test;

class EpLoadTest {
    @Test
    void normalModeSendsATokenToARankOnceAndLowLatencyOnceForEachExpert() {
        SeededBatch everyExpert = new SeededBatch(2, 6, 5, 128, 6, Router.UNIFORM, 1);
        EpLoad normal = EpLoad.of(everyExpert, EpOptions.defaults());
        assertThat(normal.tokensPerExpert()).hasSize(6).containsOnly(10L);
        assertThat(normal.rowsBetweenRanks()).containsExactly(List.of(5L, 5L), List.of(5L, 5L));
        assertThat(EpLoad.of(everyExpert, EpOptions.defaults().withMode(Mode.LOW_LATENCY))
                        .rowsBetweenRanks())
                .containsExactly(List.of(15L, 15L), List.of(15L, 15L));
    }

    @Test
    void manyRanksShareCellsAndEachColumnAddsUpToWhatItsRanksReceive() {
        SeededBatch skewed = new SeededBatch(65, 130, 3, 8, 2, Router.ZIPF, 1);
        EpLoad load = EpLoad.of(skewed, EpOptions.defaults());
        long[] received = skewed.traffic().rowsPerRank(Mode.NORMAL);
        assertThat(load.ranksPerCell()).isEqualTo(2);
        assertThat(load.rowsBetweenRanks()).hasSize(33);
        assertThat(load.rowsBetweenRanks().stream().mapToLong(List::getFirst).sum())
                .isEqualTo(received[0] + received[1]);
    }
}
