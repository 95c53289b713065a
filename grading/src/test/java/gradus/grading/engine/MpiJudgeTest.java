package gradus.grading.engine;

import static org.assertj.core.api.Assertions.assertThat;

import gradus.grading.assignment.Assignment;
import gradus.grading.course.ShippedAssignment;
import gradus.grading.engine.Grade.Item;
import java.nio.file.Path;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class MpiJudgeTest {
    @TempDir
    Path folder;

    private String failure(String suite, String... edits) {
        return EditedSolutions.failure(ShippedAssignment.named("matmul-mpi"), suite, folder, edits);
    }

    @Test
    void aDeadlockSaysWhoWaitsForWhat() {
        assertThat(failure("shapes", "Request receive =", "world.send(held, 0, 1, right); Request receive ="))
                .contains(
                        "Deadlock. Every rank sends first",
                        "rank 0 waits at Matmul.java:",
                        "to send float[1] to rank 1")
                .contains("to send float[1] to rank 0", "--replay");
    }

    /** The messages go on as barriers, so this would be right if the ranks saw one array. */
    @Test
    void aStaticFieldCarriesNothingBetweenRanks() {
        assertThat(failure(
                        "shapes",
                        "private Matmul() {}",
                        "static final float[][] SHARES = new float[8][];",
                        "myC.clear();",
                        "myC.clear(); SHARES[rank] = b.clone();",
                        "Block.of(held, depth, n)",
                        "Block.of(SHARES[owner], depth, n)"))
                .contains("NullPointerException");
    }

    @Test
    @Tag("slow")
    void collectingEverythingLosesTheRingAndTheTree() {
        ShippedAssignment shipped = ShippedAssignment.named("matmul-mpi");
        String text = shipped.assignmentText();
        Assignment assignment = EditedSolutions.assignment(
                shipped,
                Fixture.cases("Cases", "shapes = ['3']")
                        + text.substring(text.indexOf("[[rubric]]\nname = \"A ring"), text.lastIndexOf("[[rubric]]")));
        Path edited = EditedSolutions.solution(
                shipped, folder, "for (int step = 0; step < size; step++) {", """
                for (int owner = 0; owner < size; owner++) {
                    int depth = share(world, k, owner), top = world.firstRow(k, owner);
                    float[] part = owner == rank ? b : new float[depth * n];
                    for (int other = 0; other < size; other++) if (owner == rank && other != rank) world.send(b, 0, b.length, other);
                    if (owner != rank) world.receive(part, 0, part.length, owner);
                    Kernel.addProduct(myA.sliceCols(top, top + depth), Block.of(part, depth, n), myC);
                }
                for (int step = size; step < size; step++) {""", "reduce(search, world);", """
                long[] two = {search.firstKey(), search.secondKey()};
                if (rank > 0) world.send(two, 0, 2, 0);
                else for (int other = 1; other < size; other++) { world.receive(two, 0, 2, other); search.offerKey(two[0]); search.offerKey(two[1]); }""");

        Grade grade = Fixture.grade(Fixture.STAFF, assignment, edited);

        assertThat(grade.items()).extracting(Item::earned).containsExactly(10.0, 0.0, 0.0);
        assertThat(Fixture.text(grade.items().get(1))).contains("992 bulk messages", "up to 31 partners", "In a ring");
        assertThat(Fixture.text(grade.items().get(2))).contains("The longest chain is 31");
        assertThat(Scoring.rescore(grade, assignment)).isEqualTo(grade);
    }

    @Test
    void aFailedCaseNamesTheRanksThatItRanOn() {
        ShippedAssignment shipped = ShippedAssignment.named("matmul-mpi");
        Assignment onThree =
                EditedSolutions.assignment(shipped, "ranks = 3\n" + Fixture.cases("Cases", "shapes = ['5']"));
        Path edited = EditedSolutions.solution(
                shipped, folder, "myC.clear();", "if (size > 0) throw new IllegalStateException(size + \" of us\");");

        assertThat(Fixture.grade(Fixture.STAFF, onThree, edited)
                        .items()
                        .getFirst()
                        .reason())
                .contains("5x5x5, small integers, 3 ranks.", "3 of us");
    }

    @Test
    void matmulsOwnDiagnosisApplies() {
        assertThat(failure("minima", "search.offerKey(keys[1]);", ""))
                .contains("Likely mistake: a lost second minimum");
    }
}
