package gradus.grading.intake;

import static gradus.grading.intake.Packed.NOTHING;
import static gradus.grading.intake.Packed.assertEveryForm;
import static gradus.grading.intake.Packed.files;
import static gradus.grading.intake.Packed.solutions;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.charset.Charset;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;

/** Whose work is whose, in folders and archives that no course site has laid out. */
class PlainFoldersTest {
    @TempDir
    Path dir;

    @Test
    void aFolderOfRepositoriesZipsAndBareFiles() throws IOException {
        assertEveryForm(
                dir,
                files(
                        "ann/src/main/java/Solution.java", "ann",
                        "ann/.git/Solution.java", "litter",
                        "ann/backup.zip", "damaged, but never opened",
                        "bo.zip",
                                files(
                                                "inner.zip",
                                                files("hw\\Solution.java", "bo").zip())
                                        .zip(),
                        "cy.java", "class Solution {}",
                        "di/README.md", "nothing yet",
                        "__MACOSX/ann/._Solution.java", "litter",
                        "roster.csv", ""),
                Map.of("ann", "ann", "bo", "bo", "cy", "class Solution {}", "di", NOTHING));
    }

    @Test
    void namesThatOnlyLookLikeCanvasAreNotMerged() throws IOException {
        assertEveryForm(
                dir,
                files(
                        "hw_2026_10_ann.zip", files("Solution.java", "ann").zip(),
                        "hw_2026_10_bo.zip", files("Solution.java", "bo").zip()),
                Map.of("hw_2026_10_ann", "ann", "hw_2026_10_bo", "bo"));
    }

    @Test
    void oneStudentsProjectIsNotTakenForAClass() throws IOException {
        assertEveryForm(
                dir,
                files("hw/matmul/Solution.java", "mine", "hw/util/Helper.java", "", "hw/docs/report.pdf", ""),
                Map.of("export", "mine"));
    }

    @Test
    void aBareFileIsLentWhatItUsesOfTheStarter() throws IOException {
        files(
                        "starter/src/Solution.java",
                        "package p; class Solution {}",
                        "starter/src/Block.java",
                        "package p; class Block { Keys keys; }",
                        "starter/src/Keys.java",
                        "package p; class Keys { /* TODO */ }",
                        "starter/src/Own.java",
                        "package p; class Own {}",
                        "starter/src/Main.java",
                        "package p; class Main {}",
                        "ann.java",
                        "package p; /* Run Main. */ class Solution { Block block; Own own; record Own() {} }")
                .folder(dir);
        Submission ann = new Intake(
                        new Deliverables(List.of("Solution.java"), List.of()),
                        Starter.of(dir.resolve("assignment.toml")),
                        ExportLayout.AUTO,
                        List.of(),
                        _ -> {})
                .read(List.of(dir.resolve("ann.java")))
                .getFirst();
        assertThat(((Submission.Sources) ann.content()).files())
                .containsOnlyKeys("Solution.java", "Block.java", "Keys.java");
        assertThat(ann.remarks())
                .containsExactly(
                        "Keys.java is missing. It is a file that you were to write, so hand it in too.",
                        "Taken from the starter: Block.java, Keys.java.");
    }

    @Test
    void theInstructorCanSayWhatAFolderIs() throws IOException {
        Path two = files("v1/Solution.java", "", "v2/Solution.java", "").folder(dir.resolve("two"));
        Path one = files("ann/Solution.java", "").folder(dir.resolve("one"));
        assertThat(Packed.read(ExportLayout.STUDENT, two))
                .extracting(s -> s.student().name())
                .containsExactly("two");
        assertThat(Packed.read(ExportLayout.CLASS, one))
                .extracting(s -> s.student().name())
                .containsExactly("ann");
    }

    @Test
    void namesInArchivesKeepTheirLetters() throws IOException {
        Packed export = files("Müller/Solution.java", "ü", "Möller/Solution.java", "ö");
        Map<String, String> expected = Map.of("Müller", "ü", "Möller", "ö");
        assertThat(solutions(Files.write(dir.resolve("a.zip"), export.zip()))).isEqualTo(expected);
        assertThat(solutions(Files.write(dir.resolve("a.tgz"), export.tarGz()))).isEqualTo(expected);
        assertThat(solutions(Files.write(dir.resolve("dos.zip"), export.zip(Charset.forName("IBM437")))))
                .isEqualTo(expected);
    }

    @Test
    @EnabledOnOs(value = OS.LINUX, disabledReason = "other systems refuse names that are not Unicode")
    void foldersWithLatin1NamesStayApart() throws Exception {
        String script =
                "for v in 374 366; do d=$(printf \"M\\\\${v}ller\"); mkdir $d; printf $v >$d/Solution.java; done";
        new ProcessBuilder("sh", "-c", script).directory(dir.toFile()).start().waitFor();
        assertThat(solutions(dir)).isEqualTo(Map.of("Müller", "374", "Möller", "366"));
    }
}
