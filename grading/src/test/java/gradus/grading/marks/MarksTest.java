package gradus.grading.marks;

import static gradus.grading.intake.Packed.files;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import gradus.core.BadInputException;
import gradus.grading.batch.Classroom;
import gradus.grading.engine.Grade;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** What the staff type, and lateness. A submission's text is its points for Right, and Speed adds 10. */
class MarksTest {
    private static final String REPORT = "[[rubric]]\nname = \"Report\"\npoints = 20\ncheck = \"manual\"\n";
    private static final String LATE =
            "[late]\ndue = 2026-03-01T23:59:00-05:00\npercent_per_day = 10\nmost_percent = 30\ngrace_minutes = 15\n";

    private Classroom room;
    private Path marks;

    @BeforeEach
    void setUp(@TempDir Path dir) {
        room = new Classroom(dir);
        marks = room.out.resolve("marks.csv");
    }

    @Test
    void answersAreCollectedAndAGradeIsFinalOnlyOnceTheyAreMarked() throws IOException {
        room.toml += REPORT;
        Path export = Files.write(
                room.dir.resolve("class.tar.gz"),
                files(
                                "ann_1_11_Solution.java",
                                50,
                                "ann_1_12_answers-1.md",
                                "<script>Amdahl</script>",
                                "bo_2_13_Solution.java",
                                40)
                        .tarGz());
        room.run(export);
        assertThat(room.column("status", "score", "Report"))
                .isEqualTo(Map.of("ann", "unmarked 60 unmarked", "bo", "unmarked 50 unmarked"));
        assertThat(room.column("remarks")).containsEntry("bo", "There is no ANSWERS.md.");
        assertThat(room.out.resolve("answers.html"))
                .content()
                .contains("&lt;script&gt;Amdahl")
                .doesNotContain("<script");
        assertThat(room.out.resolve("answers/ann-1/ANSWERS.md")).hasContent("<script>Amdahl</script>");

        Files.writeString(marks, Files.readString(marks).replace("ann (1),", "ann (1),17.5"));
        room.run();
        assertThat(room.column("status", "score")).isEqualTo(Map.of("ann", "graded 77.5", "bo", "unmarked 50"));
        assertThat(room.out.resolve("feedback/ann-1.txt"))
                .content()
                .contains("Score: 77.5 of 120.", "Report: 17.5 of 20");
    }

    @ParameterizedTest
    @CsvSource({"answers.pdf, ANSWERS.pdf", "Answers (1).docx, ANSWERS.docx", "ANSWERS.md.txt, ANSWERS.md.txt"})
    void answersAreCollectedInAnyDocumentFormat(String handedIn, String kept) throws IOException {
        room.toml += REPORT;
        room.run(Files.write(
                room.dir.resolve("class.tar.gz"),
                files(
                                "ann/Solution.java",
                                50,
                                "ann/" + handedIn,
                                "Amdahl",
                                "bo/Solution.java",
                                40,
                                "bo/ANSWERS.html",
                                "<script>")
                        .tarGz()));

        assertThat(room.column("remarks")).isEqualTo(Map.of("ann", "", "bo", "There is no ANSWERS.md."));
        assertThat(room.out.resolve("answers/ann/" + kept)).hasContent("Amdahl");
        assertThat(room.out.resolve("answers.html")).content().contains("answers/ann/" + kept);
    }

    @Test
    void theClassPageNamesAMistakeEvenAfterPartialCredit() throws IOException {
        var wrong = new Grade.Item(
                "Right",
                0,
                60,
                Grade.Outcome.FAILED,
                "C(0, 0) is -1.",
                List.of("Likely mistake: a dropped k tail."),
                null,
                "k-tail",
                null);
        room.engine = _ -> new Grade(List.of(wrong), null, List.of());
        room.run(room.handIn("ann", 1), room.handIn("bo", 2), room.handIn("cy", 3));
        Files.writeString(marks, "key,Right\nann,30\nbo,60");
        room.run();

        assertThat(room.out.resolve("class.html")).content().contains("2 &times;", "Likely mistake: a dropped k tail.");
    }

    @Test
    void moodlesMissingTimesLeadToItsWorksheet() throws IOException {
        room.toml += LATE;
        room.run(files("Ann Lee_7_assignsubmission_file/Solution.java", 5).folder(room.dir.resolve("export")));

        assertThat(room.findings.notes()).singleElement().asString().endsWith("give it with --sheet.");
    }

    @Test
    void whatWasTypedSurvivesNewStudentsNewItemsAndNewWork() throws IOException {
        room.run(room.handIn("ann", 1), room.handIn("bo", 2));
        Files.writeString(
                marks, "\uFEFFKey;Right;score;comment;mine\r\nbo;;99;;x\r\n;;;;\r\nann;12,5;;\"Größe; gut\";\r\n");
        room.toml += REPORT;
        room.run(room.handIn("ann", 3), room.handIn("cy", 4));

        assertThat(room.column("Right", "score")).isEqualTo(Map.of("ann", "12.5 22.5", "bo", "60 99", "cy", "4 14"));
        assertThat(room.out.resolve("feedback/ann.txt")).content().contains("From the staff: Größe; gut", "grader's 3");
        assertThat(Files.readAllLines(marks))
                .satisfiesExactly(
                        line -> assertThat(line).startsWith("\uFEFFKey;Right;score;comment;mine;name;Report;"),
                        line -> assertThat(line).startsWith("bo;;99;;x;"),
                        line -> assertThat(line).matches(";+"),
                        line -> assertThat(line).startsWith("ann;12,5;;\"Größe; gut\";"),
                        line -> assertThat(line).startsWith("cy;;;;;cy;"));
        assertThat(room.findings.notes())
                .anyMatch(note -> note.contains("'mine' is no rubric item's"))
                .anyMatch(note -> note.startsWith("ann handed in new work"));
    }

    @Test
    void aSourceThatTheStaffAnnotatedIsKeptAndDoesNotLookNewInEveryRun() throws IOException {
        room.run(room.handIn("ann", 1));
        Files.writeString(marks, "key,Right\nann,12\n");
        Path source = Files.writeString(room.out.resolve("sources/ann/Solution.java"), "1 // Why?");
        room.run(room.handIn("ann", 1));
        assertThat(room.findings.notes()).noneMatch(note -> note.startsWith("ann handed in new work"));

        room.run(room.handIn("ann", 1));
        assertThat(room.findings.notes()).noneMatch(note -> note.startsWith("ann handed in new work"));

        room.run(room.handIn("ann", 2));
        assertThat(room.findings.notes()).anyMatch(note -> note.startsWith("ann handed in new work"));
        assertThat(source).hasContent("1 // Why?");
        assertThat(source.resolveSibling("Solution.java.new")).hasContent("2");
    }

    @Test
    void anOverrideFillsInWithheldPoints() throws IOException {
        room.engine = _ -> Classroom.grade(60, null);
        room.run(room.handIn("ann", 0));
        Files.writeString(marks, "key,Speed\nann,40\n");
        room.run();

        assertThat(room.column("status", "score", "withheld")).containsValue("graded 100 0");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            key,Right¶ann,61        | line 2: '61' under 'Right' must be a number from 0 to 60
            key,Right¶ann,=5*2      | line 2: '=5*2' under 'Right'
            key,score¶ann,1¶ANN,2   | line 3: 'ann' has two rows
            key,score¶,1            | line 2: the row has no key
            name,score¶ann,1        | has no heading 'key'
            key,format¶ann,2        | Use a newer Gradus
            key,comment¶ann,Größe   | CSV UTF-8
            """)
    void aMistakeIsRefusedBeforeAnyWork(String text, String message) throws IOException {
        Path ann = room.handIn("ann", 1);
        Files.createDirectories(room.out);
        Files.writeString(marks, text.replace('¶', '\n'), ISO_8859_1);

        assertThatThrownBy(() -> room.run(ann))
                .isInstanceOf(BadInputException.class)
                .hasMessageContainingAll("marks.csv", message);
        assertThat(room.graded).isEmpty();
    }

    @ParameterizedTest
    @CsvSource({
        "2026-03-02-00-14-00, '', 0 60",
        "2026-03-02-00-14-01, '', 10 50",
        "2026-03-03-09-00-00, '', 20 40",
        "2026-03-03-09-00-00, 1, 10 50",
        "2026-03-03-09-00-00, 2, 0 60",
        "2026-04-01-00-00-00, '', 30 30"
    })
    void eachDayThatHasBegunCostsItsShare(String time, String extension, String penaltyAndScore) throws IOException {
        room.toml += LATE;
        room.run(files("hw_ann_attempt_" + time + "_Solution.java", 50).folder(room.dir.resolve("export")));
        Files.writeString(marks, "key,extensionDays\nann," + extension);
        room.run();

        assertThat(room.column("latePenalty", "score")).containsValue(penaltyAndScore);
    }

    @Test
    void aBareLateCountsAsOneDayUntilTheStaffSayMore() throws IOException {
        room.toml += LATE;
        room.run(files("ann_LATE_1_11_Solution.java", 5).folder(room.dir.resolve("export")));
        assertThat(room.column("score", "remarks")).containsValue("5 1 day late, which costs 10 points.");
        assertThat(room.out.resolve("class.html")).content().contains("does not say by how many days");

        Files.writeString(marks, "key,daysLate\nann-1,3");
        room.run();
        assertThat(room.column("score", "latePenalty")).containsValue("0 15");
    }
}
