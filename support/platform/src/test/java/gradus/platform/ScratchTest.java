package gradus.platform;

import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import gradus.core.UnavailableException;
import java.io.IOException;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.DisabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;

@DisabledOnOs(value = OS.WINDOWS, disabledReason = "the tests use Unix permissions and tools")
class ScratchTest {
    @TempDir
    Path parent;

    /** Makes every kind of scratch in a folder, or reports why it cannot, and then waits to be killed. */
    public static void main(String[] args) throws Exception {
        String mark =
                ChildJvm.requests(() -> Runtime.getRuntime().halt(1)).take().strip();
        try {
            Files.writeString(Scratch.folder("test").path().resolve("file"), "text");
            Scratch.file(TemporarySpace.FOLDER, "test", "It", 0, "");
            AtomicFile.write(TemporarySpace.FOLDER.resolve("result"), _ -> {
                System.out.println(mark + "ready");
                while (true) {
                    LockSupport.park();
                }
            });
        } catch (UnavailableException e) {
            System.out.println(mark + e.getMessage());
        }
    }

    @Test
    void aKilledRunsFilesAreClearedAndALiveRunsAreNot() throws Exception {
        try (ChildProcess run = start(List.of())) {
            assertThat(answer(run)).isEqualTo("ready");
            String[] live = parent.toFile().list();
            assertThat(live).hasSize(6);
            Scratch.folder(parent, "later").close();
            assertThat(parent.toFile().list()).containsExactlyInAnyOrder(live);
            run.kill();
            assertThat(parent.toFile().list()).hasSize(6);
        }
        AtomicFile.write(parent.resolve("result"), draft -> Files.writeString(draft, "later"));
        assertThat(parent.toFile().list()).containsExactly("result");
    }

    @Test
    void aRunThatIsAskedToEndLeavesNothing() throws Exception {
        try (ChildProcess run = start(List.of())) {
            assertThat(answer(run)).isEqualTo("ready");
        }
        assertThat(parent).isEmptyDirectory();
    }

    @Test
    void onlyWhatGradusMarkedIsClearedAndNoLinkIsFollowed() throws IOException {
        Path kept = Files.writeString(
                Files.createDirectory(parent.resolve("gradus-results-1-2")).resolve("data"), "mine");
        Files.createSymbolicLink(
                Files.createDirectory(parent.resolve("gradus-test-1-2")).resolve("link"), kept.getParent());
        Files.createFile(parent.resolve("gradus-test-1-2.lock"));
        Scratch.clearLeftovers(parent);
        assertThat(parent.toFile().list()).containsExactly("gradus-results-1-2");
        assertThat(kept).hasContent("mine");
    }

    @Test
    void anotherUsersLeftoversStay() throws IOException {
        assumeTrue(System.getProperty("user.name").equals("root"), "only root can make another user's files");
        Files.setAttribute(Files.createDirectory(parent.resolve("gradus-test-1-2")), "unix:uid", 61999);
        Files.setAttribute(Files.createFile(parent.resolve("gradus-test-1-2.lock")), "unix:uid", 61999);
        Scratch.clearLeftovers(parent);
        assertThat(parent.toFile().list()).hasSize(2);
    }

    @Test
    void aFolderIsPrivateAndSurvivesThisJvmsOwnClearing() throws IOException {
        try (Scratch first = Scratch.folder(parent, "first")) {
            Scratch.clearLeftovers(parent);
            assertThat(Files.getPosixFilePermissions(first.path()))
                    .isEqualTo(PosixFilePermissions.fromString("rwx------"));
        }
        assertThat(parent).isEmptyDirectory();
    }

    @Test
    void aFullFolderIsNamedWithTrueSizesAndTheVariableThatMovesIt() throws Exception {
        List<String> small = List.of(
                "unshare",
                "-rm",
                "sh",
                "-c",
                "mount -t tmpfs -o size=200k none \"$0\" && exec \"$@\"",
                parent.toString());
        assumeTrue(
                ChildProcess.succeeds(
                        Stream.concat(small.stream(), Stream.of("true")).toList()),
                "cannot mount a small file system");
        try (ChildProcess run = start(small)) {
            assertThat(answer(run))
                    .contains(
                            "needs 1,000,000 bytes (1.0 MB)",
                            parent + " has 204,800 bytes (204.8 kB) free",
                            "TMPDIR=FOLDER");
        }
    }

    @Test
    void aMappedFileThatCannotGrowIsRefusedOrExplained() throws IOException {
        Path file = Files.createFile(parent.resolve("file"));
        assertThatThrownBy(() -> MappedFile.map(file, Long.MAX_VALUE, Arena.ofAuto()))
                .isInstanceOf(UnavailableException.class)
                .hasMessageContaining("Make room");
        try (MappedFile open = new MappedFile(file)) {
            MemorySegment memory = open.reserveAndMap(1 << 16, Arena.ofAuto());
            Files.write(file, new byte[0]); // As on a full disk, its pages now have nowhere to go.
            assertThatThrownBy(() -> {
                        memory.set(JAVA_LONG, 0, 1);
                        Thread.sleep(1);
                    })
                    .satisfies(fault -> assertThat(TemporarySpace.explain(fault).orElseThrow())
                            .hasMessageContaining("filled up"));
        }
        assertThat(TemporarySpace.explain(new InternalError("something else"))).isEmpty();
    }

    /** On Linux the child learns of the folder as users tell it: by TMPDIR. */
    private ChildProcess start(List<String> prefix) throws IOException {
        List<String> command = new ArrayList<>(prefix);
        command.addAll(ChildJvm.command(ScratchTest.class, List.of()));
        command.add(command.indexOf("-cp"), "-Djava.io.tmpdir=/tmp");
        ProcessBuilder builder = new ProcessBuilder(command);
        builder.environment().put("TMPDIR", parent.toString());
        return new ChildProcess(builder, Duration.ofSeconds(30));
    }

    private static String answer(ChildProcess run) throws InterruptedException {
        run.request("", 1000, Long.MAX_VALUE);
        return ((ChildOutput.Answer) run.output().next(Duration.ofMinutes(1))).text();
    }
}
