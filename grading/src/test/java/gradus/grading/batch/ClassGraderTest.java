package gradus.grading.batch;

import static gradus.grading.batch.Classroom.grade;
import static gradus.grading.intake.Packed.files;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import gradus.core.BadInputException;
import gradus.core.Spreadsheet;
import gradus.grading.batch.ClassGrader.Redo;
import gradus.grading.engine.Grade;
import gradus.grading.intake.Packed;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ClassGraderTest {
    private Classroom room;

    @BeforeEach
    void setUp(@TempDir Path dir) {
        room = new Classroom(dir);
    }

    @Test
    void aClassOf200ResumesWhereItWasStopped() throws IOException {
        Packed export = files();
        for (int i = 0; i < 200; i++) {
            byte[] work = i == 7 ? new byte[3] : files("Solution.java", i / 4.0).zip();
            export.and("lee_" + (1000 + i) + "_" + (5000 + i) + "_hw.zip", work);
        }
        Path zip = Files.write(room.dir.resolve("submissions.zip"), export.zip());
        var engine = room.engine;
        room.engine = text -> {
            assertThat(text).isNotEqualTo("30.0"); // An Error that nothing catches, at student 120.
            return engine.apply(text);
        };
        assertThatThrownBy(() -> room.run(zip)).isInstanceOf(AssertionError.class);
        assertThat(room.rows()).hasSize(120);

        room.engine = engine;
        room.run(Files.move(zip, room.dir.resolve("submissions (1).zip")));
        assertThat(room.graded).hasSize(80).startsWith("30.0");
        assertThat(room.rows()).hasSize(200).allSatisfy(row -> {
            int i = Integer.parseInt(row.getField("id")) - 1000;
            assertThat(Double.parseDouble(row.getField("score"))).isEqualTo(i == 7 ? 0 : i / 4.0 + 10);
            assertThat(room.out.resolve(row.getField("feedback"))).content().contains("lee (" + (1000 + i) + ")");
        });
        assertThat(room.out.resolve("feedback/lee-1007.txt")).content().contains("'hw.zip' is not a zip");
    }

    @Test
    void onlyWhatChangedOrWasAskedForIsGradedAgain() throws IOException {
        Path ann = room.handIn("class/ann", 1);
        room.handIn("class/bo", 2);
        room.run(ann.getParent());

        room.run(room.handIn("class/ann", 3));
        assertThat(room.column("score")).isEqualTo(Map.of("ann", "13", "bo", "12"));
        room.run(ann.getParent());
        assertThat(room.graded).isEmpty();

        room.redo = Redo.ALL;
        room.only = List.of("BO");
        room.run(ann.getParent());
        assertThat(room.graded).containsExactly("2");
        room.only = List.of("cy");
        assertThatThrownBy(() -> room.run(ann.getParent())).hasMessageContaining("is called 'cy'");
    }

    @Test
    void aChangedShapeOutdatesEveryGrade() throws IOException {
        Path ann = room.handIn("ann", 1);
        room.run(ann, room.handIn("bo", 2));
        room.toml = Classroom.TOML.replace("[\"8\"]", "[\"9\"]");
        room.run(ann);
        assertThat(room.graded).containsExactly("1");
        assertThat(room.column("status")).isEqualTo(Map.of("ann", "graded", "bo", "outdated"));
    }

    @Test
    void newPointsAndThresholdsRescoreEverybodyWithNothingRun() throws IOException {
        room.run(room.handIn("ann", 60), room.handIn("bo", 0));
        room.toml = "# Easier.\n"
                + Classroom.TOML.replace("points = 60", "points = 50").replace("full = 1.5", "full = 0.5");
        room.run();

        assertThat(room.graded).isEmpty();
        assertThat(room.column("status", "score", "maxScore"))
                .isEqualTo(Map.of("ann", "graded 90 90", "bo", "graded 40 90"));
        assertThat(room.out.resolve("feedback/ann.txt")).content().contains("Score: 90 of 90.");
    }

    @Test
    void everyZeroHasItsReason() throws IOException {
        room.run(room.handIn("ann", 0));

        assertThat(room.column("reasons")).containsEntry("ann", "Right: C is all zeros. Speed: Slow.");
    }

    @Test
    void anEditedGradebookIsRefusedBeforeAnyWork() throws IOException {
        room.run(room.handIn("ann", 1));
        Path gradebook = room.out.resolve("gradebook.csv");
        String edited = Files.readString(gradebook).replace("format", "format,mine");
        Files.writeString(gradebook, edited);
        Path bo = room.handIn("bo", 2);

        assertThatThrownBy(() -> room.run(bo))
                .isInstanceOf(BadInputException.class)
                .hasMessageContaining("marks.csv");
        assertThat(room.graded).isEmpty();
        assertThat(gradebook).hasContent(edited);
    }

    @Test
    void editedFeedbackStaysAndTheGradersTextGoesBesideIt() throws IOException {
        room.run(room.handIn("ann", 1));
        Path feedback = Files.writeString(room.out.resolve("feedback/ann.txt"), "See me.");
        room.run(room.handIn("ann", 2));

        assertThat(feedback).hasContent("See me.");
        assertThat(feedback.resolveSibling("ann.new.txt")).content().contains("Score: 12 of 100.");
        assertThat(room.findings.notes()).singleElement().asString().contains("feedback/ann.txt has been edited");
    }

    @Test
    void aFaultKeepsTheEarlierGradeAndIsRetried() throws IOException {
        room.run(room.handIn("ann", 1));
        String feedback = Files.readString(room.out.resolve("feedback/ann.txt"));
        Path[] both = {room.handIn("ann", 2), room.handIn("bo", 3)};
        var engine = room.engine;
        room.engine = text -> {
            if (text.equals("2")) {
                return Grade.faulty(Classroom.ASSIGNMENT.rubric(), "The disk is full.", List.of());
            }
            throw new IllegalStateException("a bug");
        };
        room.run(both);
        assertThat(room.column("status", "score")).isEqualTo(Map.of("ann", "grader-fault 11", "bo", "grader-fault "));
        assertThat(room.column("remarks")).containsEntry("ann", "The earlier grade stands: The disk is full.");
        assertThat(room.out.resolve("feedback/ann.txt")).hasContent(feedback);

        room.engine = engine;
        room.run(both);
        assertThat(room.column("status", "score")).isEqualTo(Map.of("ann", "graded 12", "bo", "graded 13"));
    }

    @Test
    void withheldPointsAreMarkedThenFilledInAndNeverWithheldAgain() throws IOException {
        Path ann = room.handIn("ann", 0);
        room.engine = _ -> grade(50, null);
        room.run(ann);
        assertThat(room.column("status", "score", "withheld", "Speed")).containsValue("withheld 50 40 withheld");
        assertThat(room.out.resolve("feedback/ann.txt")).content().contains("50 of 60", "40 points withheld");
        room.run(ann);
        assertThat(room.graded).isEmpty();

        room.redo = Redo.WITHHELD;
        room.engine = _ -> grade(1, 25.0);
        room.run(ann);
        assertThat(room.column("status", "Right", "Speed")).containsValue("graded 50 25");

        room.redo = Redo.ALL;
        room.engine = _ -> grade(60, null);
        room.run(ann);
        assertThat(room.column("status", "Right", "Speed")).containsValue("graded 60 25");
    }

    @Test
    void namesakesKeepTheirOwnGrades() throws IOException {
        room.run(room.handIn("monday/ann", 1), room.handIn("friday/ann", 2));
        room.run(room.handIn("friday/ann", 3));
        assertThat(room.column("score")).isEqualTo(Map.of("monday/ann", "11", "friday/ann", "13"));
    }

    @Test
    void aKnownNameFromAnotherPlaceNeedsTheInstructorsWord() throws IOException {
        room.run(room.handIn("monday/ann", 1));
        room.run(room.handIn("moved/ann", 1));
        assertThat(room.graded).isEmpty();
        Path other = room.handIn("friday/ann", 2);
        assertThatThrownBy(() -> room.run(other))
                .isInstanceOf(BadInputException.class)
                .hasMessageContaining("--replace");
        assertThat(room.column("score")).isEqualTo(Map.of("ann", "11"));

        room.replace = true;
        room.run(other);
        assertThat(room.column("score")).isEqualTo(Map.of("ann", "12"));
    }

    @Test
    void aGroupIsTimedOnce() throws IOException {
        room.run(files(
                        "submission_1/Solution.java",
                        5,
                        "submission_metadata.yml",
                        "submission_1: {':submitters': [{':name': Ann, ':sid': 1}, {':name': Bo, ':sid': 2}]}")
                .folder(room.dir.resolve("export")));
        assertThat(room.graded).hasSize(1);
        assertThat(room.column("score")).isEqualTo(Map.of("Ann", "15", "Bo", "15"));
    }

    @Test
    void oddNamesStayTextAndGetFilesOfTheirOwn() throws IOException {
        List<String> names = List.of("=1+1", "007", "Zoë", "zoe", "李雷", "韩梅", "a,\"b\"", "x\033[2J\ny", "con");
        Packed export = files();
        names.forEach(name -> export.and(name + "/Übung 1/Solution.java", 1));
        room.run(Files.write(room.dir.resolve("class.zip"), export.zip()));
        assertThat(room.column("feedback"))
                .containsOnlyKeys("'=1+1", "'007", "Zoë", "zoe", "李雷", "韩梅", "a,\"b\"", "x [2J y", "con");
        assertThat(room.column("feedback").values())
                .doesNotHaveDuplicates()
                .allSatisfy(file -> assertThat(room.out.resolve(file)).content().doesNotContain("\033"));
        assertThat(Files.readString(room.out.resolve("gradebook.csv"))).startsWith("\uFEFFname,id,");
    }

    @Test
    void whatASpreadsheetWouldChangeGetsAnApostrophe() {
        assertThat(List.of("@x", " -1", "+49", "1e5", "3/4", "123456789012", "TRUE", "mar1", "1-jan", "'q"))
                .allSatisfy(text -> assertThat(Spreadsheet.text(text)).isEqualTo("'" + text));
        assertThat(List.of("4711", "May", "April Lee", "s1234", "bo@example.org", ""))
                .allSatisfy(text -> assertThat(Spreadsheet.text(text)).isEqualTo(text));
    }
}
