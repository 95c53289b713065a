package gradus.grading.course;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import gradus.core.BadInputException;
import gradus.grading.assignment.Assignment;
import gradus.grading.assignment.RubricItem;
import gradus.grading.engine.AssignmentFile;
import gradus.platform.OutputFolder;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

class CourseFolderTest {
    @TempDir
    Path root;

    @ParameterizedTest
    @MethodSource("gradus.grading.course.ShippedAssignment#all")
    void aStarterHasAWholeHandoutAndNoSecret(ShippedAssignment shipped) {
        Map<String, String> files = shipped.files();
        Assignment assignment = shipped.assignment();
        assertThat(assignment.name()).isEqualTo(shipped.id());
        assertThat(assignment.maxScore()).isEqualTo(100);

        String handout = files.get("starter/README.md");
        assertThat(handout)
                .containsSubsequence("## Goal", "## Background", "## Steps", "## Hints", "## Questions", "RUBRIC.md")
                .doesNotContain("<!--");
        assertThat(Pattern.compile("]\\((?!http)([^)]+)\\)").matcher(handout).results())
                .isNotEmpty()
                .allSatisfy(link -> assertThat(files).containsKey("starter/" + link.group(1)));

        List<String> hidden = assignment.rubric().stream()
                .flatMap(item ->
                        (item instanceof RubricItem.Cases cases ? cases.hiddenShapes() : List.<String>of()).stream())
                .toList();
        assertThat(hidden).isNotEmpty();
        files.forEach((name, text) -> {
            if (name.startsWith("starter/")) {
                assertThat(text).as(name).doesNotContain(hidden);
            }
        });
    }

    @Test
    void nothingIsReplaced() throws IOException {
        Files.writeString(root.resolve("assignment.toml"), "mine");
        assertThatThrownBy(() -> CourseFolder.create(ShippedAssignment.named("matmul-mpi"), root))
                .isInstanceOf(BadInputException.class)
                .hasMessageContaining("already exists");
        assertThat(root.toFile().list()).containsExactly("assignment.toml");
        assertThat(root.resolve("assignment.toml")).hasContent("mine");
    }

    @Test
    void theStarterFollowsAnEditThatStudentsMaySee() throws IOException {
        CourseFolder folder = CourseFolder.create(ShippedAssignment.named("matmul-vector"), root);
        Path file = root.resolve("assignment.toml");
        Files.writeString(file, Files.readString(file).replace("hidden_shapes = [", "hidden_shapes = [\"41x42x43\", "));
        assertThat(folder.staleness()).isEmpty();

        Files.writeString(file, Files.readString(file).replaceFirst("(?m)^shape = .*", "shape = \"777\""));
        assertThat(folder.staleness().orElseThrow()).contains("gradus assignment check");
        assertThat(folder.refresh())
                .hasSize(2)
                .allSatisfy(copy -> assertThat(copy).content().contains("777").doesNotContain("41x42x43"));
        assertThat(folder.staleness()).isEmpty();
    }

    @Test
    void theRubricPageStatesTheLatePolicy() {
        String text = ShippedAssignment.named("matmul-vector").assignmentText();
        String late = text + "\n[late]\ndue = 2027-03-01T23:59:00-05:00\npercent_per_day = 12.5\n";

        assertThat(RubricPage.of(AssignmentFile.parse("x", text))).doesNotContain("deadline");
        assertThat(RubricPage.of(AssignmentFile.parse("x", late)))
                .contains("The deadline is Monday 1 March 2027 at 23:59 (UTC-05:00). Each day that has begun after that"
                        + " costs 12.5% of the assignment's points.\n");
        assertThat(RubricPage.of(AssignmentFile.parse("x", late + "most_percent = 50\ngrace_minutes = 15\n")))
                .contains("(UTC-05:00), with 15 minutes of grace.", "points, up to 50%.");
    }

    @Test
    void anEditedRubricPageIsNeverLost() throws IOException {
        CourseFolder folder = CourseFolder.create(ShippedAssignment.named("matmul-vector"), root);
        Path page = Files.writeString(root.resolve("starter/RUBRIC.md"), "mine");

        assertThatThrownBy(folder::refresh).hasMessageContaining("has been edited");
        assertThat(page).hasContent("mine");

        Files.delete(root.resolve(OutputFolder.MANIFEST)); // As release 0.1 left a folder.
        assertThat(folder.refresh()).containsExactly(page);
        assertThat(root.resolve("earlier/starter/RUBRIC.md")).hasContent("mine");
    }

    @Test
    void calibrationChangesNothingButTheThresholds() {
        String text = """
                \uFEFF# Für Übung 2: zero = 9
                format = 1
                name = "x"
                workload = "matmul"
                interface = "java-matmul"
                entry = "Matmul"
                rubric = [
                  { name = "Cases", points = 1, check = "cases", suites = ["shapes"] },
                  { name = "full = 3", points = 1, check = "speed", shape = "9", baseline = "naive", zero=%s, full = %s }, # Mine.
                ]
                """.replace("\n", "\r\n");
        String before = text.formatted("1", "4.0e0");
        var speed = (RubricItem.Speed)
                AssignmentFile.parse("x", before.substring(1)).rubric().getLast();
        assertThat(Calibration.rewrite(before, List.of(new Calibration(1, speed, 2.0))))
                .isEqualTo(text.formatted("0.4", "1.6"));
    }
}
