package gradus.grading.engine;

import static gradus.grading.engine.Fixture.write;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import gradus.grading.assignment.Assignment;
import gradus.grading.sandbox.SubmissionFailure;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.DisabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;

class SourcesTest {
    private static final Assignment ASSIGNMENT = Fixture.assignment(Fixture.cases("Right", "shapes = ['3']"));

    @TempDir
    Path folder;

    @Test
    void bareFilesWinOverABackup() throws IOException {
        for (String file : new String[] {"Matmul.java", "Tile.java", "notes.txt", "old/Matmul.java", "old/Tile.java"}) {
            write(folder, file, "");
        }

        assertThat(Sources.of(folder, ASSIGNMENT)).containsOnlyKeys("Matmul.java", "Tile.java");
        assertThat(Sources.of(folder.resolve("old/Matmul.java"), ASSIGNMENT)).containsOnlyKeys("Matmul.java");
    }

    @Test
    void twoEqualCopiesAreNotGuessedBetween() {
        write(write(folder, "a/Matmul.java", ""), "b/Matmul.java", "");

        assertThatThrownBy(() -> Sources.of(folder, ASSIGNMENT))
                .hasMessageContaining("both a/Matmul.java and b/Matmul.java");
    }

    @Test
    @DisabledOnOs(OS.WINDOWS)
    void aLinkToTheSolutionIsNotFollowed() throws IOException {
        write(write(folder, "solution/Matmul.java", ""), "student/notes.txt", "");
        Files.createSymbolicLink(folder.resolve("student/Matmul.java"), folder.resolve("solution/Matmul.java"));
        Files.createSymbolicLink(folder.resolve("student/src"), folder.resolve("solution"));

        assertThatThrownBy(() -> Sources.of(folder.resolve("student"), ASSIGNMENT))
                .hasMessage("The submission has no .java file.");
    }

    @Test
    void aHugeSourceIsRefusedUnread() {
        write(folder, "Matmul.java", " ".repeat(3 << 20));

        assertThatThrownBy(() -> Sources.of(folder, ASSIGNMENT))
                .isInstanceOf(SubmissionFailure.class)
                .hasMessageContaining("3072 KB");
    }
}
