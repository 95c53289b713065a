package gradus.labs;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import gradus.core.Settings;
import gradus.core.matmul.Cell;
import gradus.labs.AtomicMin.Mistakes;
import gradus.labs.AtomicMin.Way;
import gradus.labs.ForcedSchedule.ForcedStep;
import gradus.labs.SignalOrder.Step;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.RepeatedTest;
import org.junit.jupiter.api.Test;

/** What the labs measure that no clock decides. The command line's tests run every lab from end to end. */
class MeasurementsTest {

    private static Setup brief(long seed) {
        return new Setup(Settings.defaults().withThreads(2), seed, 0.01);
    }

    @Test
    void roundsInterleaveTheCasesAndDropTheWarmUp() {
        List<String> calls = new ArrayList<>();
        var results = Rounds.run(1e-9, List.of("b", "a"), one -> {
            calls.add(one);
            return calls.size();
        });
        assertThat(String.join("", calls)).isEqualTo("babababa");
        assertThat(results.keySet()).containsExactly("b", "a");
        assertThat(results.get("a")).containsExactly(4, 6, 8);
        assertThat(Rounds.typical(List.of(9, 1, 5), value -> value)).isEqualTo(5);
    }

    @Test
    void aTornAnswerIsToldFromALostOne() {
        List<Cell> answers = List.of(new Cell(1, 0, 2), new Cell(1, 0, 1), new Cell(2, 0, 2), new Cell(2, 0, 1));
        assertThat(AtomicMin.mistakes(Way.RACY, answers, new float[] {3, 2, 1}))
                .isEqualTo(
                        new Mistakes(Way.RACY, 2, 1, "One search gave the value 2 at index 2, but that cell holds 1."));
    }

    @RepeatedTest(3)
    void aForcedOrderLosesAnUpdateAndTheCureDoesNot() {
        LostUpdate.Measured measured = new LostUpdate().measure(brief(1));

        assertThat(measured.racy()).extracting(ForcedStep::state).containsExactly("0", "0", "0", "0", "1", "1");
        assertThat(measured.cured()).extracting(ForcedStep::state).containsExactly("0", "0", "1", "1", "1", "2");
        assertThat(measured.atomic()).isEqualTo(measured.expected());
    }

    @RepeatedTest(3)
    void oppositeOrdersDeadlockAndOneOrderDoesNot() {
        Deadlock.Measured measured = new Deadlock().measure(brief(1));

        assertThat(measured.opposite().deadlocked()).isTrue();
        assertThat(measured.opposite().steps())
                .extracting(ForcedStep::action)
                .containsExactly("locks X", "locks Y", "waits for Y", "waits for X");
        assertThat(measured.ordered().deadlocked()).isFalse();
        assertThat(measured.ordered().steps())
                .filteredOn(step -> step.action().startsWith("pays"))
                .extracting(ForcedStep::thread)
                .containsExactly('A', 'B');
    }

    @Test
    void theTailLandsBeforeTheDataAndBehindAFenceAfterIt() {
        for (long seed = 1; seed <= 2; seed++) {
            SignalOrder.Measured measured = new SignalOrder().measure(brief(seed));
            List<Long> whole = List.of(measured.message(), measured.message());
            assertThat(slotWhenTheTailLands(measured.unfenced())).isNotEqualTo(whole);
            assertThat(measured.unfenced()).filteredOn(Step::stale).hasSize(1);
            assertThat(measured.unfenced().getLast().slot()).isEqualTo(whole);
            assertThat(slotWhenTheTailLands(measured.fenced())).isEqualTo(whole);
            assertThat(measured.fenced()).noneMatch(Step::stale);
            assertThat(new SignalOrder().measure(brief(seed))).isEqualTo(measured);
        }
    }

    private static List<Long> slotWhenTheTailLands(List<Step> steps) {
        return steps.stream()
                .filter(step -> step.what().equals("the counter lands"))
                .findFirst()
                .orElseThrow()
                .slot();
    }

    /** Rounding to b bits of mantissa is off by about 0.21 × 2^-b, over values that fill each octave. */
    @Test
    void theFormatsHaveTheirSizesAndTheirErrors() {
        Quantize.Measured measured = new Quantize().measure(brief(1));
        assertThat(measured.plain().subList(0, 3))
                .extracting(Quantize.Trip::bits)
                .containsExactly(16.0, 10.25, 8.25);
        assertThat(measured.plain().get(0).errorPercent()).isCloseTo(21.0 / 128, within(0.01));
        assertThat(measured.plain().get(2).errorPercent()).isCloseTo(21.0 / 8, within(0.15));
        assertThat(measured.withOutliers().get(3).errorPercent())
                .isGreaterThan(3 * measured.withOutliers().get(2).errorPercent());
    }
}
