package gradus.grading.sheet;

import static gradus.grading.intake.Packed.files;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import gradus.grading.batch.Classroom;
import gradus.grading.intake.Packed;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.zip.ZipEntry;
import java.util.zip.ZipFile;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** In a sheet, {60} marks a cell that is empty, and must come back as 60. A submission scores its text plus 10. */
class GradeSheetTest {
    private Classroom room;

    @BeforeEach
    void setUp(@TempDir Path dir) {
        room = new Classroom(dir);
    }

    @Test
    void canvas() throws IOException {
        assertFilled(
                files(
                        "leeann_101_9001_Solution.java",
                        50,
                        "leeann_LATE_102_9002_Solution.java",
                        5,
                        "gone_7_9003_Solution.java",
                        1),
                """
                Student,ID,SIS User ID,SIS Login ID,Section,Quiz (11),Homework (12),Current Score
                    Points Possible,,,,,5.00,20.00,(read only)
                "Lee, Ann",102,007,alee2,A,EX,{3},=1+1
                "Lee, Ann",101,7,alee,A,4.50,{12},90
                "Ng, Zoë",103,9,zng,B,,,
                """);

        assertThat(room.findings.sheet().onlyInSheet()).containsExactly("Ng, Zoë (103)");
        assertThat(room.findings.sheet().onlyInGrades()).containsExactly("gone (7)");
        assertThat(zipNames()).contains("leeann_101_9001_feedback.txt", "leeann_LATE_102_9002_feedback.txt");
    }

    @Test
    void moodleWithTheTimeFromItsSheet() throws IOException {
        room.toml += "[late]\ndue = 2026-03-01T23:59:00Z\npercent_per_day = 10\n";
        assertFilled(
                files(
                        "Ann Lee_11_assignsubmission_file_/Solution.java",
                        50.5,
                        "Bo Kim_12_assignsubmission_file_/Solution.java",
                        50),
                """
                \uFEFFIdentifier,Full name,Status,Grade,Maximum Grade,Last modified (submission),Feedback comments\r
                Participant 11,Ann Lee,Submitted,{60.5},100.00,"Sunday, 1 March 2026, 9:15 PM",Good\r
                Participant 12,Bo Kim,Submitted,{50},100.00,"Monday, 2 March 2026, 9:15 AM",\r
                Participant 13,Cy Ng,No submission,,100.00,-,\r
                """);
        assertThat(zipNames())
                .containsExactly(
                        "Ann Lee_11_assignsubmission_file_/feedback.txt",
                        "Bo Kim_12_assignsubmission_file_/feedback.txt");

        room.sheet = null;
        room.run(room.dir.resolve("export"));
        assertThat(room.column("score")).containsEntry("Bo Kim", "50");
    }

    @Test
    void aMoodleTeamsNumberIsNoParticipants() throws IOException {
        assertFilled(
                files(
                        "Blue_3_assignsubmission_file/Solution.java",
                        50,
                        "Default group_assignsubmission_file/Solution.java",
                        1),
                """
                Identifier,Full name,Group,Grade,Maximum Grade
                Participant 1,Ann Lee,Blue,{60},100.00
                Participant 2,Bo Kim,Blue,{60},100.00
                Participant 3,Cy Ng,Default group,{11},100.00
                """);
    }

    @Test
    void brightspaceByNameAndNeverByItsFoldersId() throws IOException {
        assertFilled(
                files(
                        "31-902 - Zoë Lee - Oct 1, 2026 926 AM/Solution.java",
                        50,
                        "32-902 - Bo Kim - Oct 1, 2026 926 AM/Solution.java",
                        1),
                """
                OrgDefinedId,Username,Last Name,First Name,HW 1 Points Grade <Numeric MaxPoints:50 Weight:10>,End-of-Line Indicator
                #32,#zlee,Lee,Zoe,{30},#
                #31,#bkim,Kim,Bo,,#
                #33,#bkim2,Kim,Bo,,#
                """);
        assertThat(room.findings.sheet().onlyInGrades()).containsExactly("Bo Kim (32)");
        assertThat(zipNames()).contains("31-902 - Zoë Lee - Oct 1, 2026 926 AM/feedback.txt");

        Files.writeString(room.out.resolve("marks.csv"), "key,sheetIds\nbo-kim-32,bkim2");
        room.run();
        assertThat(room.out.resolve("upload.csv")).content().contains("#bkim,Kim,Bo,,#", "#bkim2,Kim,Bo,5.5,#");
    }

    @Test
    void blackboardSavedWithSemicolons() throws IOException {
        assertFilled(
                files(
                        "HW_alee_attempt_2026-03-01-09-00-00_Solution.java",
                        50.5,
                        "HW_bkim_attempt_2026-03-01-09-00-00_Solution.java",
                        1),
                """
                Last Name;First Name;Username;Total [Total Pts: up to 100 Score] |1;Lab [Total Pts: 100,00 Score] |664617
                Lee;Ann;alee;3,5;{60,5}
                Kim;Bo;bkim;;{11}
                """);
    }

    @Test
    void foldersMatchByUserNameAndOnlyFinalGradesGoUp() throws IOException {
        room.engine = text -> Classroom.grade(50, text.equals("0") ? null : 10.0);
        assertFilled(
                files(
                        "alee/Solution.java",
                        1,
                        "Bo_Kim/Solution.java",
                        0,
                        "cng/Solution.java",
                        1,
                        "Cy Ng/Solution.java",
                        1),
                """
                Student,ID,SIS Login ID,Section,hw (12)
                "Lee, Ann",1,alee@example.edu,A,{60}
                "Kim, Bo",2,bkim,A,7
                "Ng, Cy",3,cng,A,
                """);

        assertThat(room.findings.sheet().notFinal()).containsExactly("Kim, Bo (2)");
        assertThat(room.findings.sheet().ambiguous()).containsExactly("Ng, Cy (3)");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            name,mark¶ann,1                          | does not have the headings of a grade sheet
            Student,ID,Section¶Ann,1,A               | no column that takes points
            Student,ID,Quiz (1),Lab (2)¶Ann,1,,      | --column which column
            Student,ID,Lab (2)                       | no row with a student's id
            """)
    void refusesBeforeAnyWork(String text, String message) throws IOException {
        room.sheet = Files.writeString(room.dir.resolve("sheet.csv"), text.replace('¶', '\n'));
        Path ann = room.handIn("ann", 1);

        assertThatThrownBy(() -> room.run(ann)).hasMessageContaining(message);
        assertThat(room.graded).isEmpty();
    }

    @Test
    void theInstructorCanNameTheColumn() throws IOException {
        room.column = "lab";
        assertFilled(
                files("Ann/Solution.java", 1, "Bo/Solution.java", 2), "Student,ID,Homework (1),Lab (2)\nAnn,1,,{11}\n");
    }

    private void assertFilled(Packed export, String sheet) throws IOException {
        room.sheet = Files.writeString(room.dir.resolve("sheet.csv"), sheet.replaceAll("\\{.*?}", ""));
        room.run(export.folder(room.dir.resolve("export")));

        assertThat(Files.readString(room.out.resolve("upload.csv"))).isEqualTo(sheet.replaceAll("[{}]", ""));
    }

    private List<String> zipNames() throws IOException {
        try (ZipFile zip = new ZipFile(room.out.resolve("feedback.zip").toFile())) {
            return zip.stream().map(ZipEntry::getName).toList();
        }
    }
}
