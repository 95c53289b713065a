package gradus.grading.engine;

import static org.assertj.core.api.Assertions.assertThat;

import gradus.grading.assignment.Assignment;
import gradus.grading.assignment.RubricItem;
import gradus.grading.engine.Grade.Item;
import gradus.grading.engine.Grade.Observation;
import gradus.grading.engine.Grade.Outcome;
import gradus.grading.engine.Grade.Timing;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class ScoringTest {
    private static final String CASES = Fixture.cases("Right", "shapes = ['3']");
    private static final String ANSWERS = "\n[[rubric]]\nname = 'Answers'\npoints = 5\ncheck = 'manual'\n";
    private static final Assignment BEFORE = Fixture.assignment(CASES + Fixture.speed(1, 4));
    private static final Timing TIMING = new Timing(2, 1, 2, "1 GFLOP/s", 9);

    private final Item right = Item.passed(BEFORE.rubric().getFirst(), "Right.");
    private final Item speed = Scoring.score(
            (RubricItem.Speed) BEFORE.rubric().getLast(),
            Observation.ofRatio(2, "Twice.", "slow", List.of("A hint.")),
            TIMING);
    private final Grade grade = new Grade(List.of(right, speed), null, List.of());

    @Test
    void pointsThresholdsNamesAndManualItemsNeedNoNewRun() {
        Assignment after = Fixture.assignment("title = 'New' # A comment." + ANSWERS
                + CASES.replace("10", "7").replace("Right", "Correct") + Fixture.speed(1, 2));

        Grade rescored = Scoring.rescore(grade, after);

        assertThat(Scoring.runDigest(after)).isEqualTo(Scoring.runDigest(BEFORE));
        assertThat(grade.score()).isEqualTo(30);
        assertThat(rescored.items()).extracting(Item::name).containsExactly("Answers", "Correct", "Speed");
        assertThat(rescored.items()).extracting(Item::earned).containsExactly(0.0, 7.0, 40.0);
        assertThat(rescored.unmarked()).isEqualTo(5);
        assertThat(Scoring.rescore(rescored, BEFORE)).isEqualTo(grade);
    }

    @Test
    void whatIsRunChangesTheDigest() {
        assertThat(Stream.of(
                                CASES + Fixture.speed(1, 4),
                                CASES.replace("'3'", "'4'") + Fixture.speed(1, 4),
                                CASES,
                                "allow = ['threads']" + CASES,
                                "[limits]\ncall_seconds = 1" + CASES,
                                CASES + "hidden_shapes = ['5']")
                        .map(text -> Scoring.runDigest(Fixture.assignment(text))))
                .doesNotHaveDuplicates();
    }

    @Test
    void aGradeOfFormatOneIsRescoredFromItsTiming() {
        Item old = new Item(
                "Speed",
                20,
                40,
                Outcome.PARTIAL,
                "Twice.",
                List.of("About old thresholds.", "A hint."),
                TIMING,
                null,
                null);

        assertThat(Scoring.rescore(new Grade(List.of(right, old), null, List.of()), BEFORE))
                .isEqualTo(grade);
    }

    @Test
    void aWithheldTimingStaysWithheld() {
        Item noisy = new Item("Speed", 0, 40, Outcome.WITHHELD, "Busy.", List.of(), TIMING, null, null);

        assertThat(Scoring.rescore(new Grade(List.of(right, noisy), null, List.of()), BEFORE)
                        .withheld())
                .isEqualTo(40);
    }
}
