package gradus.cli;

import static org.assertj.core.api.Assertions.assertThat;

import gradus.platform.ChildJvm;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;

/** What is left when a run on processes is cut short. */
@EnabledOnOs(value = OS.LINUX, disabledReason = "it reads /proc and /dev/shm")
class EpProcessesTest {
    private Process command;
    private List<ProcessHandle> ranks = List.of();

    @TempDir
    Path folder;

    @BeforeEach
    void startALongRun() throws Exception {
        String arguments = "ep --variant processes --ranks 2 --tokens 8 --hidden 64 --repeat 1000000";
        command = new ProcessBuilder(ChildJvm.command(Gradus.class, List.of(arguments.split(" ", -1))))
                .redirectError(folder.resolve("err").toFile())
                .start();
        while (ranks.size() < 2 || !hasJoined(ranks.getLast())) {
            assertThat(command.isAlive()).isTrue();
            Thread.sleep(20);
            ranks = command.children().toList();
        }
    }

    @AfterEach
    void noProcessAndNoSharedMemoryIsLeft() throws IOException {
        try (Stream<Path> files = Files.list(Path.of("/dev/shm"))) {
            assertThat(files).noneMatch(file -> file.toString().contains("gradus-ep-" + command.pid() + "-"));
            ranks.forEach(rank -> assertThat(rank.onExit()).succeedsWithin(Duration.ofSeconds(30)));
        } finally {
            ChildJvm.kill(command.toHandle());
        }
    }

    @Test
    void aKilledRankIsNamed() throws InterruptedException {
        ranks.stream()
                .filter(EpProcessesTest::isRankOne)
                .findAny()
                .orElseThrow()
                .destroyForcibly();
        assertThat(command.waitFor()).isEqualTo(1);
        assertThat(folder.resolve("err")).content().contains("gradus: Rank 1 died in phase '");
    }

    /** The JVM treats this signal as it does Ctrl-C, which a test's background process may have been told to ignore. */
    @Test
    void terminatingTheCommandEndsItsRanks() throws InterruptedException {
        command.destroy();
        assertThat(command.waitFor()).isEqualTo(143);
    }

    /** The memory's name goes when the last rank has mapped it. */
    private static boolean hasJoined(ProcessHandle rank) throws IOException {
        return Files.readAllLines(proc(rank, "maps")).stream()
                .anyMatch(line -> line.matches(".*gradus-ep-.*\\(deleted\\)"));
    }

    private static boolean isRankOne(ProcessHandle rank) {
        try {
            return Files.readString(proc(rank, "cmdline")).replace('\0', ' ').endsWith(" 1 ");
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private static Path proc(ProcessHandle process, String file) {
        return Path.of("/proc", Long.toString(process.pid()), file);
    }
}
