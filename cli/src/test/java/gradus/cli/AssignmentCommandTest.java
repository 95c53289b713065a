package gradus.cli;

import static gradus.cli.Run.gradus;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class AssignmentCommandTest {
    private static final String MATMUL = "src/main/java/assignment/Matmul.java";

    @TempDir
    Path root;

    @Test
    void listsTheCourse() {
        assertThat(gradus("assignment", "list", "--json")
                        .json()
                        .get("assignments")
                        .findValuesAsText("name"))
                .containsExactly(
                        "matmul-blocking",
                        "matmul-vector",
                        "matmul-threads",
                        "matmul-forkjoin",
                        "scan",
                        "histogram",
                        "matmul-cuda",
                        "stencil",
                        "matmul-mpi",
                        "matmul-mpj",
                        "matmul-project",
                        "ep-ring",
                        "blank");
    }

    @Test
    void refusesAnUnknownNameAndAFolderInUse() {
        Run unknown = gradus("assignment", "new", "threads", root.resolve("hw"));
        assertThat(unknown.status()).isEqualTo(2);
        assertThat(unknown.err()).contains("matmul-threads");
        assertThat(root).isEmptyDirectory();

        assertThat(gradus("assignment", "new", "ep-ring", root).status()).isZero();
        assertThat(gradus("assignment", "new", "ep-ring", root).status()).isEqualTo(2);
    }

    @Test
    void checkFailsAStarterThatEarnsAndASolutionThatDoesNot() throws IOException {
        smallAssignment();
        Path solution = root.resolve("solution"), starter = root.resolve("starter");
        Files.move(solution, root.resolve("swap"));
        Files.move(starter, solution);
        Files.move(root.resolve("swap"), starter);

        Run run = gradus("assignment", "check", root, "--json");

        assertThat(run.status()).isEqualTo(1);
        JsonNode report = run.json();
        assertThat(report.get("verdict").asText()).isEqualTo("failed");
        assertThat(report.get("problems").toString()).contains("The solution loses points", "The starter earns points");
        assertThat(starter.resolve("RUBRIC.md")).content().contains("`3x4x5`");
    }

    @Test
    void checkFailsAStarterThatDoesNotCompile() throws IOException {
        smallAssignment();
        Path starter = root.resolve("starter").resolve(MATMUL);
        // It lacks the search that only the solution has.
        Files.copy(root.resolve("solution").resolve(MATMUL), starter, StandardCopyOption.REPLACE_EXISTING);

        Run run = gradus("assignment", "check", root);

        assertThat(run.status()).isEqualTo(1);
        assertThat(run.out()).contains("The starter is refused", "TwoSmallest").doesNotContain("The solution loses");
    }

    private void smallAssignment() throws IOException {
        gradus("assignment", "new", "matmul-blocking", root);
        Path file = root.resolve("assignment.toml");
        String text = Files.readString(file);
        Files.writeString(file, text.substring(0, text.indexOf("suites")) + "shapes = [\"3x4x5\"]\n");
    }
}
