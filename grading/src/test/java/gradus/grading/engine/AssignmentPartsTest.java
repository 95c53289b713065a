package gradus.grading.engine;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.tuple;

import gradus.core.BadInputException;
import gradus.grading.assignment.Assignment;
import gradus.grading.assignment.RubricItem;
import gradus.grading.course.CourseFolder;
import gradus.grading.course.SolutionCheck;
import gradus.grading.engine.Grade.Item;
import gradus.grading.engine.Grade.Outcome;
import gradus.grading.intake.Deliverables;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class AssignmentPartsTest {
    private static final String FILE = """
            format = 1
            name = "whole"
            workload = "matmul"
            interface = "java-matmul"
            threads = 2
            [[part]]
            name = "one"
            title = "First"
            entry = "One"
            threads = 1
            [[part]]
            name = "two"
            entry = "Two"
            allow = ["threads"]
            [[rubric]]
            part = "two"
            name = "Product"
            points = 20
            check = "cases"
            shapes = ["3"]
            hidden_shapes = ["4x5x6"]
            [[rubric]]
            name = "Report"
            points = 5
            check = "manual"
            [[rubric]]
            part = "one"
            name = "Product"
            points = 10
            check = "cases"
            shapes = ["2"]
            """;
    private static final Assignment WHOLE = AssignmentFile.parse("test.toml", FILE);

    @TempDir
    Path folder;

    private void write(String entry, String body) {
        Fixture.write(folder, entry + ".java", Fixture.source(body, "").replace("Matmul", entry));
    }

    @Test
    void aPartHasItsOwnSettingsOrTheDefaults() {
        assertThat(WHOLE.rubric())
                .extracting(RubricItem::name)
                .containsExactly("two: Product", "Report", "First: Product");
        assertThat(WHOLE.parts())
                .extracting(Assignment::name, Assignment::threads, Assignment::maxScore)
                .containsExactly(tuple("one", 1, 10.0), tuple("two", 2, 20.0));
        assertThat(Deliverables.of(WHOLE).entries()).containsExactly("One.java", "Two.java");
        assertThat(AssignmentFile.publicCopy("test.toml", FILE)).doesNotContain("4x5x6");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            part = "one"  | part = "on"    | line 27: There is no part 'on' here. Choose from one, two.
            part = "one"  | ''             | line 26: The table that starts here needs a line 'part = ...'.
            part = "one"  | part = "two"   | line 7: No [[rubric]] item has the line part = "one".
            name = "two"  | name = "one"   | line 12: An earlier part has this name.
            entry = "Two" | entyr = "Two"  | line 13: 'entyr' is not a key here.
            entry = "Two" | ''             | line 11: The table that starts here needs a line 'entry = ...'.
            threads = 1   | late = 1       | line 10: late belongs to the whole assignment
            "Report"      | "two: Product" | line 23: An earlier item has this name.
            """)
    void aMistakeIsRefusedWithItsLine(String right, String wrong, String message) {
        assertThatThrownBy(() -> AssignmentFile.parse("test.toml", FILE.replace(right, wrong)))
                .isInstanceOf(BadInputException.class)
                .hasMessageContaining(message);
    }

    @Test
    void aMissingPartCostsOnlyItsOwnPoints() {
        write("Two", Fixture.HONEST);

        Grade grade = Fixture.grade(Fixture.STUDENT, WHOLE, folder);

        assertThat(grade.items())
                .extracting(Item::outcome)
                .containsExactly(Outcome.PASSED, Outcome.UNMARKED, Outcome.FAILED);
        assertThat(grade.items().getLast().reason()).isEqualTo("The submission has no One.java.");
        assertThat(Scoring.rescore(grade, AssignmentFile.parse("test.toml", FILE.replace("20", "30")))
                        .score())
                .isEqualTo(30);
    }

    @Test
    void aStarterWithAPartThatDoesNotCompileFailsTheCheck() {
        for (String entry : List.of("One", "Two")) {
            String starter = entry.equals("One") ? "return undefined;" : "return new int[2];";
            Fixture.write(
                    folder,
                    "starter/" + entry + ".java",
                    Fixture.source(starter, "").replace("Matmul", entry));
            Fixture.write(
                    folder,
                    "solution/" + entry + ".java",
                    Fixture.source(Fixture.HONEST, "").replace("Matmul", entry));
        }

        var course = new CourseFolder(folder.resolve(AssignmentFile.NAME));
        SolutionCheck check = SolutionCheck.of(course, WHOLE, Fixture.STAFF, _ -> {});

        assertThat(check.problems()).containsExactly("The starter is refused before it runs.");
        assertThat(SolutionCheck.refusalIn(check.starter()).orElseThrow().name())
                .isEqualTo("First: Product");
    }

    @Test
    void eachPartIsToldOnlyOfItsOwnCompileErrors() {
        write("One", "int broken = ; // Two is better");
        write("Two", "return undefined; // One is worse");

        Grade grade = Fixture.grade(Fixture.STUDENT, WHOLE, folder);

        assertThat(Fixture.text(grade.items().getFirst()))
                .contains("Two.java:4")
                .doesNotContain("One.java");
        assertThat(Fixture.text(grade.items().getLast())).contains("One.java:4").doesNotContain("Two.java");
    }

    @Test
    void twoPartsMayEachHaveAClassOfOneName() {
        for (String entry : List.of("One", "Two")) {
            String source = Fixture.source("new Worker();" + Fixture.HONEST, "").replace("Matmul", entry);
            Fixture.write(folder, entry + ".java", source + "class Worker {}");
        }

        assertThat(Fixture.grade(Fixture.STUDENT, WHOLE, folder).score()).isEqualTo(30);
    }

    @Test
    void aPartMayUseAnotherButKeepsToItsOwnApis() {
        write("One", "new Thread().start();" + Fixture.HONEST);
        write("Two", "return One.multiply(m, n, k, a, b, c, 1);");

        Grade grade = Fixture.grade(Fixture.STUDENT, WHOLE, folder);

        assertThat(grade.score()).isEqualTo(20);
        assertThat(grade.items().getLast().reason()).contains("java.lang.Thread", "does not allow");
    }

    @Test
    void aReplayNamesItsPart() {
        write("One", "return null;");
        Item failed = Fixture.grade(Fixture.STUDENT, WHOLE, folder).items().getLast();
        String token = failed.feedback().getLast().replaceFirst(".*--replay ", "");

        assertThat(token).startsWith("one/");
        assertThat(Fixture.STUDENT
                        .replay(WHOLE, folder, token)
                        .items()
                        .getFirst()
                        .outcome())
                .isEqualTo(Outcome.FAILED);
        assertThatThrownBy(() -> Fixture.STUDENT.replay(WHOLE, folder, token.substring(4)))
                .hasMessageContaining("--replay " + token);
    }

    @Test
    void aChangeInAnyPartNeedsANewRun() {
        String digest = Scoring.runDigest(WHOLE);

        assertThat(Scoring.runDigest(AssignmentFile.parse("test.toml", FILE.replace("First", "Other"))))
                .isEqualTo(digest);
        assertThat(Scoring.runDigest(AssignmentFile.parse("test.toml", FILE.replace("\"Two\"", "\"Three\""))))
                .isNotEqualTo(digest);
    }
}
