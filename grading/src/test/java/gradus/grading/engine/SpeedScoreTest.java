package gradus.grading.engine;

import static gradus.grading.engine.Fixture.text;
import static org.assertj.core.api.Assertions.assertThat;

import gradus.grading.assignment.Assignment;
import gradus.grading.assignment.RubricItem;
import gradus.grading.engine.Grade.Item;
import gradus.grading.engine.Grade.Outcome;
import java.util.Optional;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class SpeedScoreTest {
    private static final Assignment ASSIGNMENT =
            Fixture.assignment(Fixture.cases("Right", "shapes = ['3']") + Fixture.speed(0.25, 4));

    private final TimingSamples samples = new TimingSamples();

    @ParameterizedTest
    @CsvSource({
        "0.1, 0, PARTIAL",
        "0.25, 0, PARTIAL",
        "0.5, 10, PARTIAL",
        "2, 30, PARTIAL",
        "3.999, 39.9, PARTIAL",
        "4, 40, PASSED",
        "9, 40, PASSED"
    })
    void eachDoublingEarnsTheSame(double ratio, double points, Outcome outcome) {
        add(10, 1, ratio);

        assertThat(item().earned()).isEqualTo(points);
        assertThat(item().outcome()).isEqualTo(outcome);
    }

    @Test
    void samplesHaveSettledOnlyOnceTheFastestCallsOfBothSidesAgree() {
        add(5, 1, 1);
        assertThat(samples.haveSettled()).as("too few").isFalse();
        add(1, 1.04, 0.97);
        assertThat(samples.haveSettled()).isTrue();
        add(2, 1, 0.9);
        assertThat(samples.haveSettled()).as("the baseline got faster").isFalse();
        add(1, 0.9, 0.9);
        assertThat(samples.haveSettled()).as("the submission got faster").isFalse();
    }

    @Test
    void itSaysWhatTheNextPointsNeedAndWhatWasMeasured() {
        add(10, 1, 1);
        samples.coresUsed = 1.1;
        samples.bytesPerCall = 300e6;

        assertThat(text(item()))
                .contains(
                        "times the speed of Gradus's program named `",
                        "24 points need 1.32 times, so 32% faster. Full marks need 4.00 times, so 4.0 times as fast.",
                        "It kept 1.1 of its 2 cores busy. Look for",
                        "It allocates 300 MB in each call. That betrays boxed vectors.");
    }

    @Test
    void otherProgramsWithholdEvenFullMarks() {
        samples.wallSeconds = 2;
        samples.foreignSeconds = 2;
        add(10, 1, 0.1);
        assertThat(item().outcome()).isEqualTo(Outcome.WITHHELD);
        assertThat(item().reason()).contains("other programs kept 1.0 of this machine's 2 cores busy");

        add(1, 0.01, 0.1);
        assertThat(item().outcome()).as("one lucky call").isEqualTo(Outcome.WITHHELD);

        add(2, 0.01, 0.1);
        assertThat(item().outcome()).isEqualTo(Outcome.WITHHELD);
        samples.foreignSeconds = 0;
        assertThat(item().outcome()).isEqualTo(Outcome.PASSED);
    }

    @Test
    void anUnsteadyBaselineWithholdsButAnUnsteadySubmissionDoesNot() {
        add(1, 1, 1);
        add(9, 3, 1);
        assertThat(item().outcome()).isEqualTo(Outcome.PARTIAL);

        add(1, 3, 0.5);
        assertThat(item().reason()).contains("too noisy");
    }

    private void add(int pairs, double own, double baseline) {
        for (int pair = 0; pair < pairs; pair++) {
            samples.own.add(own);
            samples.baseline.add(baseline);
        }
    }

    private Item item() {
        return new SpeedScore(ASSIGNMENT, (RubricItem.Speed) ASSIGNMENT.rubric().getLast(), samples, 2)
                .item(Optional.empty(), Set.of("jdk.incubator.vector.FloatVector.fma"));
    }
}
