package gradus.harness.bench;

import static org.assertj.core.api.Assertions.assertThat;

import gradus.core.UnavailableException;
import gradus.harness.bench.Fork.Reply;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.concurrent.locks.LockSupport;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.DisabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;

class ForkTest {
    private static final Duration AMPLE = Duration.ofMinutes(1);

    @Test
    void runsInAnotherJvmWhateverThatPrints() {
        Reply<Long> reply = Fork.call(
                () -> {
                    System.out.print("noise without a line end");
                    return ProcessHandle.current().pid();
                },
                AMPLE);
        assertThat(reply.value())
                .isPositive()
                .isNotEqualTo(ProcessHandle.current().pid());
    }

    @Test
    void whatCannotRunIsSkipped() {
        Fork.Task<Long> task = () -> {
            throw new UnavailableException("no such device");
        };
        assertThat(Fork.call(task, AMPLE)).isEqualTo(Reply.skipped("no such device"));
    }

    @Test
    void aCrashIsReportedWithItsLastWords() {
        Fork.Task<Long> task = () -> {
            System.err.println("SIGSEGV in libbroken.so");
            Runtime.getRuntime().halt(134);
            return 0L;
        };
        assertThat(Fork.call(task, AMPLE).reason()).contains("status 134", "SIGSEGV in libbroken.so");
    }

    @Test
    @DisabledOnOs(value = OS.WINDOWS, disabledReason = "Windows cannot ask a process to end")
    void aHangIsStoppedAndLeavesNoProcessOrFile(@TempDir Path folder) throws IOException {
        File scratch = Files.createFile(folder.resolve("scratch")).toFile();
        Fork.Task<Long> task = () -> {
            scratch.deleteOnExit();
            while (true) {
                LockSupport.park();
            }
        };
        assertThat(Fork.call(task, Duration.ofSeconds(4)).reason()).contains("not finished after 4 s");
        assertThat(scratch).doesNotExist();
        ProcessHandle.current()
                .children()
                .forEach(child -> assertThat(child.onExit()).succeedsWithin(Duration.ofSeconds(20)));
    }
}
