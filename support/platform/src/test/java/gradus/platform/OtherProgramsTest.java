package gradus.platform;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.OptionalDouble;
import java.util.function.Supplier;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class OtherProgramsTest {
    @TempDir
    Path root;

    @Test
    void ourOwnTimeAndThatOfOurEndedChildrenIsNobodyElses() throws IOException {
        count(0, 0);
        Supplier<OptionalDouble> busy = new OtherPrograms(root).watch(ProcessHandle.current(), 64);

        count(9000, 9000);
        assertThat(busy.get()).isEmpty();
        count(9000, 3000);
        assertThat(busy.get()).isPresent();
    }

    @Test
    void othersAreInTheWayOnlyIfTheyLeaveTooFewCores() {
        assertThat(OtherPrograms.inTheWay(3, 2, 4, 4)).hasValue(1.5);
        assertThat(OtherPrograms.inTheWay(3, 2, 4, 2)).isEmpty();
        assertThat(OtherPrograms.inTheWay(0.05, 0.01, 4, 4)).isEmpty();
    }

    @Test
    void aSystemThatCountsNothingIsNotBusy() {
        assertThat(new OtherPrograms(root).watch(ProcessHandle.current(), 2).get())
                .isEmpty();
    }

    /** Core 2 is always busy, but is not ours to use. */
    private void count(int onOurCore, int byUs) throws IOException {
        write("proc/self/status", "Cpus_allowed_list:\t0-1");
        write(
                "proc/stat",
                "cpu0 " + onOurCore + " 0 0 5 0 0 0 0 0 0\ncpu1 0 0 0 5 0 0 0 0 0 0\ncpu2 " + onOurCore
                        + " 0 0 0 0 0 0 0 0 0");
        long pid = ProcessHandle.current().pid();
        write(
                "proc/" + pid + "/stat",
                pid + " (a) b) S 1 1 1 0 -1 0 0 0 0 0 " + byUs / 3 + " 0 " + 2 * byUs / 3 + " 0 20");
    }

    private void write(String file, String text) throws IOException {
        Files.createDirectories(root.resolve(file).getParent());
        Files.writeString(root.resolve(file), text + "\n");
    }
}
