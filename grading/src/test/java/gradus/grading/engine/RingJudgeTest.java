package gradus.grading.engine;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import gradus.core.BadInputException;
import gradus.grading.assignment.Assignment;
import gradus.grading.course.ShippedAssignment;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Whole submissions. The ring package's own tests have the other mistakes, without a process for each. */
class RingJudgeTest {
    @TempDir
    Path folder;

    private String failure(String suite, String... edits) {
        return EditedSolutions.failure(ShippedAssignment.named("ep-ring"), suite, folder, edits);
    }

    @Test
    void aWrongOrderIsShrunkShownAndReplayed() {
        String told = failure("dispatch", "firstRowFrom[peer] + i));", "firstRowFrom[peer + 1] - 1 - i));");
        assertThat(told).contains("a wrong row order", "The smallest failing case is", "should hold", "rank 0's token");

        String token = told.substring(told.lastIndexOf(' ') + 1);
        Assignment assignment = EditedSolutions.assignment(
                ShippedAssignment.named("ep-ring"), Fixture.cases("Cases", "suites = ['dispatch']"));
        Grade again = Fixture.STUDENT.replay(assignment, folder, token);
        assertThat(Fixture.text(again.items().getFirst())).contains("a wrong row order", token);
    }

    @Test
    void freeingASlotBeforeReadingItIsARace() {
        assertThat(
                        failure(
                                "dispatch",
                                "reader.move(next + i, incoming.slots(), start(received));",
                                "if (end > 1) incoming.publishHead(received + 1); reader.move(next + i, incoming.slots(), start(received));"))
                .contains("Likely mistake: a race. A slot is read");
    }

    /** The stale count reads as 0, which used to pass for a dispatch that was not written yet. */
    @Test
    void aRaceOnTheCountsShowsItsLines() {
        String read = "reader.move(next + i, incoming.slots(), start(received));";
        assertThat(failure("dispatch", read, "incoming.publishHead(received + 1); " + read))
                .contains(
                        "A race: a slot was read",
                        "published the head at Channel.java:",
                        "read it at RingExchange.java:")
                .doesNotContain("nothing is written yet");
    }

    @Test
    void publishingASlotBeforeFillingItShowsItsLines() {
        String write = "writer.move(next + i, outgoing.slots(), start(sent));";
        assertThat(failure("dispatch", write, "outgoing.publishTail(sent + 1); " + write))
                .contains(
                        "A race: a slot was written",
                        "published the tail at Channel.java:",
                        "wrote it at RingExchange.java:");
    }

    @Test
    void aRingThatIsNeverFreedDeadlocks() {
        assertThat(failure("dispatch", "incoming.publishHead(++received);", "received++;"))
                .contains(
                        "Deadlock. A ring is full",
                        "waits at ",
                        "for room in the ring to rank",
                        "(head 0, tail 8: full)");
    }

    @Test
    void itIsTimedBesideAPublicRung() {
        Assignment assignment = EditedSolutions.assignment(
                ShippedAssignment.named("ep-ring"),
                "[limits]\ntiming_seconds = 0.05\n"
                        + Fixture.cases("Cases", "shapes = ['tokens=3,hidden=2,top-k=1,experts=2,slots=1']")
                        + """
                        [[rubric]]
                        name = 'Speed'
                        points = 1
                        check = 'speed'
                        shape = 'tokens=20,hidden=16,top-k=2,experts=4,slots=2,routing=ragged'
                        baseline = 'sequential'
                        zero = 0.0001
                        full = 0.0002
                        """);
        Grade grade = Fixture.grade(
                Fixture.STAFF, assignment, EditedSolutions.solution(ShippedAssignment.named("ep-ring"), folder));
        assertThat(grade.items().getLast().timing().baselineSeconds()).isPositive();
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            64x16 | '64x16' is not part of a layer
            tokens=4,hidden=2,top-k=1,experts=2 | needs slots=N
            tokens=4,hidden=0,top-k=1,experts=2,slots=1 | needs hidden=N, where N is from 1
            tokens=4,hidden=2,top-k=1,experts=2,slots=1,routing=cold | There is no routing 'cold'
            tokens=900000,hidden=900000,top-k=1,experts=2,slots=1 | Use fewer tokens
            """)
    void aBadShapeIsRefusedWithItsLine(String shape, String message) {
        assertThatThrownBy(() -> EditedSolutions.assignment(
                        ShippedAssignment.named("ep-ring"), Fixture.cases("Cases", "shapes = ['" + shape + "']")))
                .isInstanceOf(BadInputException.class)
                .hasMessageContainingAll(", line ", message);
    }
}
