package gradus.cuda.ep;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;

import gradus.cuda.ep.LayerProgress.Stage;
import java.util.List;
import org.junit.jupiter.api.Test;

class LayerProgressTest {
    private static final LayerProgress LOADED = LayerProgress.START.load(List.of(3, 2));
    private static final LayerProgress DONE = LOADED.dispatch().runExperts().combine(false);

    @Test
    void noStepReadsWhatAnEarlierBatchLeft() {
        LayerProgress next = DONE.load(List.of(3, 2));

        assertThatIllegalStateException().isThrownBy(next::runExperts).withMessageStartingWith("Call dispatch before");
        assertThatIllegalStateException().isThrownBy(() -> next.combine(true)).withMessageStartingWith("Call dispatch");
        assertThatIllegalStateException()
                .isThrownBy(() -> next.dispatch().combine(false))
                .withMessageStartingWith("Call runExperts");
        for (LayerProgress unfinished : List.of(next, DONE.dispatch(), DONE.dispatchAgain(), DONE.runExperts())) {
            assertThatIllegalStateException().isThrownBy(() -> unfinished.require(Stage.COMBINED, "fetch"));
        }
    }

    @Test
    void oldRoutesServeOnlyAsManyTokens() {
        assertThat(DONE.load(List.of(3, 2)).dispatchAgain().stage()).isEqualTo(Stage.DISPATCHED);
        assertThatIllegalStateException().isThrownBy(LOADED::dispatchAgain).withMessageContaining("dispatch first");
        assertThatIllegalStateException()
                .isThrownBy(DONE.load(List.of(3, 3))::dispatchAgain)
                .withMessageContaining("[3, 2] tokens by rank, but [3, 3]");
    }

    @Test
    void theCallersKernelsMayMakeTheTokensAndTheResults() {
        assertThat(LayerProgress.START.dispatch().dispatchAgain().combine(true).stage())
                .isEqualTo(Stage.COMBINED);
    }
}
