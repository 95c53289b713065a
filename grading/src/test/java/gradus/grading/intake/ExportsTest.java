package gradus.grading.intake;

import static gradus.grading.intake.Packed.NOTHING;
import static gradus.grading.intake.Packed.assertEveryForm;
import static gradus.grading.intake.Packed.files;
import static gradus.grading.intake.Packed.solutions;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import gradus.core.BadInputException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Whose work is whose, in the forms that course sites and students really produce. */
class ExportsTest {
    @TempDir
    Path dir;

    @Test
    void canvas() throws IOException {
        Packed export = files(
                        "leeann_101_9001_Solution-2.java", "ann",
                        "leeann_101_9002_Helper (1).java", "helper",
                        "leeann_LATE_102_9003_hw-1.zip",
                                files("hw/src/Solution.java", "other ann").zip())
                .and("kimbo_103_10000_Solution-1.java", "newer")
                .and("kimbo_103_9999_Solution.java", "older")
                .and("ngcy_104_text.html", "a text entry")
                .and("anon_x7Yq2_9005_Solution.java", "anonymous");
        assertEveryForm(
                dir,
                export,
                Map.of(
                        "leeann (101)", "ann",
                        "leeann (102)", "other ann",
                        "kimbo (103)", "newer",
                        "ngcy (104)", NOTHING,
                        "anon_x7Yq2", "anonymous"));

        try (Stream<Path> star = Files.list(dir.resolve("export"))) {
            var submissions = Packed.read(ExportLayout.AUTO, star.sorted().toArray(Path[]::new));
            assertThat(submissions).hasSize(5);
            assertThat(((Submission.Sources) submissions.get(2).content()).files())
                    .containsOnlyKeys("Solution.java", "Helper.java");
            assertThat(submissions.get(3).remarks()).containsExactly("Late.");
        }
    }

    @Test
    void aCanvasGroupKeepsTheNumberAtTheEndOfItsName() throws IOException {
        Packed groups = files("team_1_3150_207805_Solution.java", "one", "team_1_3150_207806_Helper.java", "")
                .and("team_2_LATE_3177_207911_Solution.java", "two")
                .and("lee_101_207950_20261001_Solution.java", "class Solution {}");
        assertEveryForm(
                dir, groups, Map.of("team_1 (3150)", "one", "team_2 (3177)", "two", "lee (101)", "class Solution {}"));

        Path alone = files("team_1_3150_207805_Solution.java", "one", "team_1_3150_207806_Helper.java", "")
                .folder(dir.resolve("alone"));
        assertThat(solutions(alone)).isEqualTo(Map.of("team_1 (3150)", "one"));
    }

    @Test
    void uploadsAMinuteApartAreOneSubmission() throws IOException {
        Path export = files(
                        "31-902 - Ann Lee - Oct 1, 2026 900 AM/old.zip",
                                files("Old.java", "").zip(),
                        "31-902 - Ann Lee - Oct 1, 2026 925 AM/Solution.java", "draft",
                        "31-902 - Ann Lee - Oct 1, 2026 926 AM/Solution.java", "final",
                        "31-902 - Ann Lee - Oct 1, 2026 927 AM/Helper.java", "")
                .folder(dir.resolve("export"));
        Submission ann = Packed.read(ExportLayout.AUTO, export).getFirst();

        assertThat(solutions(export)).isEqualTo(Map.of("Ann Lee (31)", "final"));
        assertThat(((Submission.Sources) ann.content()).files()).containsOnlyKeys("Solution.java", "Helper.java");
        assertThat(ann.handIn().time()).isEqualTo("2026-10-01T09:27");
    }

    @Test
    void autolabsLastVersionIsGraded() throws IOException {
        assertEveryForm(
                dir,
                files(
                        "ada@example.edu_2_handin.zip",
                                files("Solution.java", "second").zip(),
                        "ada@example.edu_10_handin.zip",
                                files("Solution.java", "tenth").zip(),
                        "bo_kim@example.edu_1_Solution.java", "bo"),
                Map.of("ada@example.edu", "tenth", "bo_kim@example.edu", "bo"));
    }

    @Test
    void gradescopesMetadataNamesFoldersOfAnyName() throws IOException {
        Path export = files(
                        "submission_metadata.yml",
                        "submission_7:\n  :submitters: [{':name': Ann}]\n  :created_at: 2026-03-01 09:00:00.000000000 -08:00\n"
                                + "bos-work: {':submitters': [{':name': Bo, ':sid': 2}]}",
                        "7/Solution.java",
                        "ann",
                        "bos-work/Solution.java",
                        "bo",
                        "stray/Solution.java",
                        "stray")
                .folder(dir.resolve("export"));

        assertThat(solutions(export)).isEqualTo(Map.of("Ann (7)", "ann", "Bo (2)", "bo", "stray", "stray"));
        assertThat(Packed.read(ExportLayout.AUTO, export).getFirst().handIn().time())
                .isEqualTo("2026-03-01T09:00:00-08:00");
    }

    @Test
    void moodleTeamsOldAndNew() throws IOException {
        assertEveryForm(
                dir,
                files(
                        "Red-Team-Ann Lee_11_assignsubmission_file_/Solution.java", "red",
                        "Red-Team-Bo Kim_12_assignsubmission_file_/Solution.java", "red",
                        "Mary-Ann Ng_13_assignsubmission_file_/Solution.java", "alone",
                        "Blue_7_assignsubmission_file/Solution.java", "blue",
                        "Default group_assignsubmission_file/Solution.java", "default"),
                Map.of(
                        "Ann Lee (11)",
                        "red",
                        "Bo Kim (12)",
                        "red",
                        "Mary-Ann Ng (13)",
                        "alone",
                        "Blue (7)",
                        "blue",
                        "Default group",
                        "default"));
    }

    @Test
    void aJarOfSourcesIsOpenedAndALibraryIsNot() throws IOException {
        Path jars = files(
                        "ann.jar",
                        files("Solution.java", "ann").zip(),
                        "bo/hw.jar",
                        files("Solution.class", "").zip())
                .folder(dir.resolve("jars"));
        Path project =
                files("lib/junit.jar", "", "matmul/Solution.java", "mine").folder(dir.resolve("cy"));

        assertThat(solutions(jars))
                .containsEntry("ann", "ann")
                .containsEntry("bo", NOTHING.replace("file.", "file, only compiled classes."));
        assertThat(solutions(project)).isEqualTo(Map.of("cy", "mine"));
    }

    @Test
    void anUnknownLayoutIsRefused() throws IOException {
        Path bare = files("info.csv", "", "123_file1_submission1", "class Solution {}", "456_file1_submission1", "")
                .folder(dir.resolve("bare"));
        Path prefixed = files(
                        "a-Solution.java",
                        "class Solution {}",
                        "a-Helper.java",
                        "",
                        "b-Solution.java",
                        "class Solution {}")
                .folder(dir.resolve("prefixed"));

        assertThat(List.of(bare, prefixed))
                .allSatisfy(export -> assertThatThrownBy(() -> solutions(export))
                        .isInstanceOf(BadInputException.class)
                        .hasMessageContaining("is not an export that Gradus knows"));
    }

    @Test
    void moodleWithAndWithoutFolders() throws IOException {
        assertEveryForm(
                dir,
                files(
                        "Ann Lee_11_assignsubmission_file_/Solution.java", "ann",
                        "Ann Lee_11_assignsubmission_onlinetext_/onlinetext.html", "",
                        "Ann Lee_12_assignsubmission_file/hw.tar.gz",
                                files("./Solution.java", "other ann").tarGz(),
                        "Bo Kim_13_assignsubmission_file_Solution.java", "bo"),
                Map.of("Ann Lee (11)", "ann", "Ann Lee (12)", "other ann", "Bo Kim (13)", "bo"));
    }

    @Test
    void blackboardTakesTheLastAttemptWithCode() throws IOException {
        assertEveryForm(
                dir,
                files(
                        "hw_1_ann_lee_attempt_2026-03-01-09-00-00_Solution.java", "first",
                        "hw_1_ann_lee_attempt_2026-03-02-09-00-00_Solution.java", "second",
                        "hw_1_ann_lee_attempt_2026-03-02-09-00-00.txt", "receipt",
                        "hw_1_ann_lee_attempt_2026-03-03-09-00-00_report.pdf", "report",
                        "hw_1_bo_lee_poging_2026-03-01-10-00-00_my_work.zip",
                                files("Solution.java", "bo").zip()),
                Map.of("ann_lee", "second", "bo_lee", "bo"));
    }

    @Test
    void brightspaceOrdersAttemptsByDateAndKeepsAllWhereItCannot() throws IOException {
        assertEveryForm(
                dir,
                files(
                        "index.html", "",
                        "31-902 - Mary-Ann Lee - Sep 30, 2026 926 PM/Solution.java", "september",
                        "31-902 - Mary-Ann Lee - Oct 1, 2026 1205 PM/Solution.java", "noon",
                        "31-902 - Mary-Ann Lee - Oct 1, 2026 926 AM/Solution.java", "morning",
                        "32-902 - Bo Kim- 2 October 2026 9_05 - Solution.java", "morning",
                        "32-902 - Bo Kim- 2 October 2026 13_05 - Solution.java", "afternoon",
                        "33-902 - Cy Ng - 2 janv. 2026 09h05/Solution.java", "a",
                        "33-902 - Cy Ng - 3 janv. 2026 09h05/Solution.java", "b"),
                Map.of(
                        "Mary-Ann Lee (31)", "noon",
                        "Bo Kim (32)", "afternoon",
                        "Cy Ng (33, 2 janv. 2026 09h05)", "a",
                        "Cy Ng (33, 3 janv. 2026 09h05)", "b"));
    }

    @Test
    void gradescopeNamesEveryMemberOfAGroup() throws IOException {
        String metadata = """
                ---
                submission_1:
                  :submitters: &1
                  - :name: Zoë Lee
                    :sid: 00123
                  - :name: Bo Kim
                    :sid:
                    :email: bo@example.org
                  :created_at: !ruby/object:ActiveSupport::TimeWithZone
                    utc: 2026-03-01 09:00:00.000000000 Z
                  :history:
                  - :submitters: *1
                submission_2:
                  :submitters:
                """;
        assertEveryForm(
                dir,
                files(
                        "assignment_7_export/submission_metadata.yml", metadata,
                        "assignment_7_export/submission_1/Solution.java", "pair",
                        "assignment_7_export/submission_2/Solution.java", "unlisted"),
                Map.of("Zoë Lee (00123)", "pair", "Bo Kim (bo@example.org)", "pair", "submission_2", "unlisted"));
        Path one = dir.resolve("export/assignment_7_export/submission_1");
        assertThat(solutions(one)).containsOnlyKeys("Zoë Lee (00123)", "Bo Kim (bo@example.org)");

        Files.writeString(one.resolveSibling("submission_metadata.yml"), "submission_1:\n  :submitters: [\n");
        assertThatThrownBy(() -> solutions(one))
                .isInstanceOf(BadInputException.class)
                .hasMessageContaining("submission_metadata.yml is damaged");
    }
}
