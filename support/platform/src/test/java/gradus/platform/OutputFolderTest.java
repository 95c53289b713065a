package gradus.platform;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import gradus.core.BadInputException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.DisabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;

class OutputFolderTest {
    @TempDir
    Path folder;

    @Test
    void aLaterRunReplacesWhatAnEarlierOneWrote() throws IOException {
        for (String text : List.of("one", "two", "three")) {
            OutputFolder.open(folder).writeString("feedback/ada.txt", text);
        }

        assertThat(folder.resolve("feedback/ada.txt")).hasContent("three");
        assertThat(Files.readAllLines(folder.resolve(OutputFolder.MANIFEST))).hasSize(3);
    }

    @Test
    void somebodyElsesFileIsRefusedBeforeAndAtTheWrite() throws IOException {
        Path mine = Files.writeString(folder.resolve("gradebook.csv"), "mine");
        OutputFolder out = OutputFolder.open(folder);

        assertThatThrownBy(() -> out.requireWritable(List.of("new/file", "gradebook.csv")))
                .isInstanceOf(BadInputException.class)
                .hasMessageContaining(mine + " is not a file that Gradus knows");
        assertThatThrownBy(() -> out.writeString("gradebook.csv", "new")).isInstanceOf(BadInputException.class);
        out.deleteIfOwn("gradebook.csv");
        assertThat(mine).hasContent("mine");
        assertThat(folder.toFile().list()).containsExactly("gradebook.csv");
    }

    @Test
    void aFileThatIsEditedDuringARunIsKept() throws IOException {
        OutputFolder out = OutputFolder.open(folder);
        out.writeString("a", "written");
        out.writeString("b", "written");
        Files.writeString(folder.resolve("a"), "edited");

        assertThatThrownBy(() -> out.writeString("a", "new")).hasMessageContaining("has been edited");
        assertThat(folder.resolve("a")).hasContent("edited");
        assertThat(OutputFolder.open(folder).ownFiles()).containsExactly("b");
    }

    @Test
    void aCopiedFolderIsStillKnown() throws IOException {
        OutputFolder.open(folder.resolve("first")).writeString("a", "one");
        Path moved = Files.move(folder.resolve("first"), folder.resolve("second"));

        OutputFolder.open(moved).deleteIfOwn("a");
        assertThat(moved.resolve("a")).doesNotExist();
    }

    @Test
    void aManifestReachesNothingOutsideItsFolder() throws IOException {
        Path outside = Files.writeString(folder.resolve("outside"), "text");
        Path inner = Files.createDirectory(folder.resolve("inner"));
        Files.write(
                inner.resolve(OutputFolder.MANIFEST),
                List.of("gradus-files 1", OutputFolder.digestOf(outside) + " ../outside"));

        assertThat(OutputFolder.open(inner).ownFiles()).isEmpty();
    }

    @Test
    void aNewerManifestIsRefused() throws IOException {
        Files.writeString(folder.resolve(OutputFolder.MANIFEST), "gradus-files 2\n");

        assertThatThrownBy(() -> OutputFolder.open(folder)).hasMessageContaining("newer Gradus");
    }

    @Test
    void filesFromBeforeTheManifestAreSetAsideOnce() throws IOException {
        Files.writeString(folder.resolve("a"), "old");
        OutputFolder out = OutputFolder.open(folder);

        assertThat(out.setAsideUnlisted(List.of("a", "b"))).contains(folder.resolve("earlier"));
        out.writeString("a", "new");
        assertThat(out.setAsideUnlisted(List.of("a"))).isEmpty();
        assertThat(folder.resolve("earlier/a")).hasContent("old");
    }

    @Test
    @DisabledOnOs(value = OS.WINDOWS, disabledReason = "needs POSIX permissions")
    void aPrivateFolderIsPrivateFromTheStart() throws IOException {
        OutputFolder.openPrivate(folder.resolve("grades")).writeString("feedback/ada.txt", "70");

        assertThat(mode("grades")).isEqualTo("rwx------");
        assertThat(mode("grades/feedback/ada.txt")).isEqualTo("rw-------");
        assertThat(mode("grades/" + OutputFolder.MANIFEST)).isEqualTo("rw-------");
    }

    private String mode(String name) throws IOException {
        return PosixFilePermissions.toString(Files.getPosixFilePermissions(folder.resolve(name)));
    }
}
