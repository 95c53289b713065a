package gradus.grading.engine;

import static org.assertj.core.api.Assertions.assertThat;

import gradus.grading.course.ShippedAssignment;
import java.nio.file.Path;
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
    void matmulsOwnDiagnosisApplies() {
        assertThat(failure("minima", "search.offerKey(keys[1]);", ""))
                .contains("Likely mistake: a lost second minimum");
    }
}
