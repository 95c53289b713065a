package gradus.platform;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assumptions.assumeFalse;

import gradus.core.RunFailedException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermission;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.List;
import java.util.concurrent.locks.LockSupport;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.DisabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

@DisabledOnOs(value = OS.WINDOWS, disabledReason = "needs POSIX permissions, links and signals")
class AtomicFileTest {
    @TempDir
    Path folder;

    @Test
    void theResultHasOrdinaryPermissions() throws IOException {
        Path plain = Files.createFile(folder.resolve("plain"));
        Path file = folder.resolve("out");
        AtomicFile.write(file, temporary -> Files.writeString(temporary, "new"));

        assertThat(file).hasContent("new");
        assertThat(Files.getPosixFilePermissions(file)).isEqualTo(Files.getPosixFilePermissions(plain));
    }

    @ParameterizedTest
    @ValueSource(strings = {"rw-------", "rw-rw-r--", "rwxr-x---"})
    void aReplacedFileKeepsItsPermissions(String mode) throws IOException {
        Path file = Files.writeString(folder.resolve("out"), "old");
        Files.setPosixFilePermissions(file, PosixFilePermissions.fromString(mode));
        AtomicFile.write(file, temporary -> {
            assertThat(Files.getPosixFilePermissions(temporary)).doesNotContain(PosixFilePermission.OTHERS_READ);
            Files.writeString(temporary, "new");
        });

        assertThat(PosixFilePermissions.toString(Files.getPosixFilePermissions(file)))
                .isEqualTo(mode);
    }

    @Test
    void anInputIsKnownUnderEveryName() throws IOException {
        Path input = Files.writeString(folder.resolve("A.npy"), "input");
        List<Path> names = List.of(
                folder.resolve("./A.npy"),
                Files.createSymbolicLink(folder.resolve("soft"), input),
                Files.createLink(folder.resolve("hard"), input));

        assertThat(names)
                .allSatisfy(name -> assertThatThrownBy(() -> AtomicFile.requireNotAnInput(name, List.of(input)))
                        .hasMessageContaining("would replace the input"));
        AtomicFile.requireNotAnInput(folder.resolve("C.npy"), List.of(input));
    }

    @Test
    void writesThroughALink() throws IOException {
        Path file = Files.writeString(folder.resolve("out"), "old");
        Path link = Files.createSymbolicLink(folder.resolve("link"), file);
        AtomicFile.write(link, temporary -> Files.writeString(temporary, "new"));

        assertThat(link).isSymbolicLink();
        assertThat(file).hasContent("new");
    }

    @Test
    void refusesAReadOnlyFolder() {
        assumeFalse(folder.toFile().setWritable(false) && Files.isWritable(folder), "root may write anywhere");

        assertThatThrownBy(() -> AtomicFile.requireWritable(folder.resolve("out")))
                .hasMessageContaining("permission denied");
    }

    @Test
    void aFailureLosesNothingAndLeavesNothing() throws IOException {
        Path file = Files.writeString(folder.resolve("out"), "old");

        assertThatThrownBy(() -> AtomicFile.write(file, temporary -> {
                    Files.writeString(temporary, "half");
                    throw new IOException("No space left on device");
                }))
                .isInstanceOf(RunFailedException.class)
                .hasMessage(file + " could not be written: No space left on device.");
        assertThat(file).hasContent("old");
        assertThat(folder.toFile().list()).containsExactly("out");
    }

    @Test
    void aSignalLeavesNothing() throws Exception {
        Process child = new ProcessBuilder(
                        Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                        "-cp",
                        System.getProperty("java.class.path"),
                        EndlessWrite.class.getName(),
                        folder.resolve("out").toString())
                .start();
        try {
            assertThat(child.getInputStream().read()).isEqualTo('w');
            assertThat(folder).isNotEmptyDirectory();
        } finally {
            child.destroy();
            child.waitFor();
        }
        assertThat(folder).isEmptyDirectory();
    }

    static final class EndlessWrite {
        private EndlessWrite() {}

        static void main(String[] args) {
            AtomicFile.write(Path.of(args[0]), _ -> {
                System.out.println("writing");
                while (true) {
                    LockSupport.park();
                }
            });
        }
    }
}
