package gradus.mpi.ep;

import gradus.core.Settings;
import gradus.harness.ep.EpConformance;
import gradus.ranks.launch.RankPool;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

class ProcessesEpTest {

    @AfterAll
    static void endIdleRanks() {
        RankPool.dismissAll();
    }

    @Test
    @Tag("slow")
    void conforms() {
        EpConformance.assertPasses(new ProcessesEp(), Settings.defaults());
    }
}
