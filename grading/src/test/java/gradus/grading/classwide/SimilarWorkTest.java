package gradus.grading.classwide;

import static gradus.grading.intake.Packed.files;
import static org.assertj.core.api.Assertions.assertThat;

import gradus.grading.batch.Classroom;
import gradus.grading.course.ShippedAssignment;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class SimilarWorkTest {
    private static final String ROWS = """
            class Solution {
                static int[] multiply(int m, int n, int k, float[] a, float[] b, float[] c) {
                    int best = 0;
                    for (int i = 0; i < m; i++) {
                        for (int j = 0; j < n; j++) {
                            float sum = 0;
                            for (int p = 0; p < k; p++) {
                                sum += a[i * k + p] * b[p * n + j];
                            }
                            c[i * n + j] = sum;
                            best = sum < c[best] ? i * n + j : best;
                        }
                    }
                    return new int[] {best};
                }
            }
            """;
    private static final String DISGUISED = "import java.util.*; /* Mine. */ public final "
            + ROWS.replaceAll("\\s+", " ")
                    .replace("sum", "größe")
                    .replace("best", "low")
                    .replaceAll("\\bi\\b", "row");
    private static final String OTHER = ROWS.replace("float sum = 0;", "double sum = 0.0;")
            .replace("int p = 0; p < k; p++", "int p = k - 1; p >= 0; --p")
            .replace("best = sum < c[best] ? i * n + j : best;", "if (c[best] > sum) best = j + n * i;");

    private Classroom room;

    @BeforeEach
    void setUp(@TempDir Path dir) {
        room = new Classroom(dir);
        room.engine = _ -> Classroom.grade(60, 40.0);
        room.known = KnownCode.of(dir.resolve("assignment.toml"), List.of("Solution.java"));
    }

    @Test
    void copiesArePointedOutToTheStaffAloneAndKeepTheirPoints() throws IOException {
        room.run(room.handIn("ann", ROWS), room.handIn("<i>bo", DISGUISED), room.handIn("cy", OTHER));

        assertThat(room.findings.similar()).containsExactly(new SimilarWork(List.of("<i>bo", "ann"), null));
        assertThat(room.column("score").values()).containsOnly("100");
        assertThat(room.out.resolve("class.html"))
                .content()
                .contains("&lt;i&gt;bo, ann: the same as each other")
                .doesNotContain("<i>");
        assertThat(room.out.resolve("feedback/ann.txt")).content().doesNotContain("same");
        assertThat(room.out.resolve("sources/ann/Solution.java")).hasContent(ROWS);
    }

    @Test
    void aPublicSolutionIsFoundUnderOtherNames() throws IOException {
        String solution =
                ShippedAssignment.named("matmul-forkjoin").files().get("solution/src/main/java/assignment/Matmul.java");
        room.run(room.handIn("ann", solution.replaceAll("\\b([A-Z]\\w+)", "My$1") + ROWS), room.handIn("bo", OTHER));

        assertThat(room.findings.similar())
                .containsExactly(new SimilarWork(List.of("ann"), "the public solution of matmul-forkjoin"));
    }

    @Test
    void oneCopiedPartOfSeveralIsFound() throws IOException {
        room.known = KnownCode.of(room.dir.resolve("assignment.toml"), List.of("Scan.java", "Pack.java"));
        String part = ShippedAssignment.named("scan").writtenFile("solution", "Scan.java");
        room.run(room.handIn("ann", part + ROWS), room.handIn("bo", OTHER));

        assertThat(room.findings.similar())
                .containsExactly(new SimilarWork(List.of("ann"), "Scan.java in the public solution of scan"));
    }

    @Test
    void aTeamAndTheStarterAreNoCopies() throws IOException {
        files("starter/Solution.java", OTHER).folder(room.dir);
        room.known = KnownCode.of(room.dir.resolve("assignment.toml"), List.of("Solution.java"));
        room.run(files(
                        "Red-Ann_1_assignsubmission_file_/Solution.java",
                        ROWS.repeat(2) + DISGUISED.replace("+", "-"),
                        "Red-Bo_2_assignsubmission_file_/Solution.java",
                        ROWS.repeat(2) + DISGUISED.replace("+", "-"),
                        "Cy_3_assignsubmission_file_/Solution.java",
                        OTHER,
                        "Di_4_assignsubmission_file_/Solution.java",
                        OTHER)
                .folder(room.dir.resolve("export")));

        assertThat(room.findings.similar()).isEmpty();
        assertThat(room.graded).hasSize(3);
        assertThat(room.out.resolve("sources-base/Solution.java")).hasContent(OTHER);
    }
}
