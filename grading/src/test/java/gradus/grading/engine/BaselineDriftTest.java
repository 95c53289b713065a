package gradus.grading.engine;

import static org.assertj.core.api.Assertions.assertThat;

import gradus.grading.assignment.RubricItem;
import gradus.grading.engine.Grade.Item;
import gradus.grading.engine.Grade.Outcome;
import gradus.grading.engine.Grade.Timing;
import java.util.Arrays;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class BaselineDriftTest {
    private final RubricItem.Speed speed =
            (RubricItem.Speed) Fixture.assignment(Fixture.cases("Right", "shapes = ['3']") + Fixture.speed(0.4, 0.59))
                    .rubric()
                    .getLast();
    private final BaselineDrift pace = new BaselineDrift();

    @BeforeEach
    void earlierSubmissions() {
        for (double baseline : new double[] {29, 30, 28, 33, 30}) {
            time(60, baseline);
        }
    }

    @Test
    void aSlowBaselineGivesNoFullMarksButAnotherTiming() {
        assertThat(time(64, 52, 32).timing().ratio()).isEqualTo(0.5);
    }

    @Test
    void aSpellThatLastsWithholds() {
        Item item = time(90, 39, 39, 39);

        assertThat(item.outcome()).isEqualTo(Outcome.WITHHELD);
        assertThat(item.reason()).contains("30% longer");
    }

    @Test
    void aSpellThatCannotChangeThePointsIsLeftAlone() {
        assertThat(time(10, 52).timing().ratio()).isEqualTo(5.2);
        assertThat(time(520, 52).timing().ratio()).isEqualTo(0.1);
    }

    @Test
    void aMachineThatStaysSlowerSetsANewPace() {
        time(90, 45, 45, 45);
        time(90, 45, 45, 45); // Now most of the remembered baselines are slow, and so is their median.

        assertThat(time(90, 45, 45, 45).outcome()).isEqualTo(Outcome.PARTIAL);
    }

    /** Each attempt takes the next baseline, and one too many throws. */
    private Item time(double own, double... baselines) {
        var next = Arrays.stream(baselines).iterator();
        return pace.steady(speed, () -> {
            double baseline = next.nextDouble();
            Timing timing = new Timing(baseline / own, own, baseline, "", 20);
            return new Item("Speed", 1, 40, Outcome.PARTIAL, "", List.of(), timing, null, null);
        });
    }
}
