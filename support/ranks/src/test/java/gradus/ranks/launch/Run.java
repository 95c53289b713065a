package gradus.ranks.launch;

import static org.assertj.core.api.Assertions.assertThat;

import gradus.platform.ChildJvm;
import gradus.platform.TemporarySpace;
import java.io.File;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;

/** A command that has run to its end. */
record Run(int status, String out, String err) {

    static Run of(ProcessBuilder builder, Path scratch) throws IOException, InterruptedException {
        Path out = scratch.resolve("out");
        Path err = scratch.resolve("err");
        builder.environment().put("JDK_JAVA_OPTIONS", Rig.SMALL_JVM);
        Process process =
                builder.redirectOutput(out.toFile()).redirectError(err.toFile()).start();
        try {
            boolean ended = process.waitFor(Rig.PATIENT);
            assertThat(ended)
                    .as("it should end, but printed: %s", Files.readString(err))
                    .isTrue();
            return new Run(process.exitValue(), Files.readString(out), Files.readString(err));
        } finally {
            ChildJvm.kill(process.toHandle());
        }
    }

    static void signal(String name, long pid) {
        try {
            new ProcessBuilder("sh", "-c", "kill -" + name + " " + pid)
                    .start()
                    .onExit()
                    .join();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** The folders of the ranks that this process started, given its temporary folder. */
    static List<Path> jobFolders(long pid, Path temporary) {
        return Stream.of(temporary, TemporarySpace.SHARED_MEMORY)
                .flatMap(place -> Stream.of(place.toFile().listFiles()))
                .filter(file -> file.isDirectory() && file.getName().startsWith("gradus-ranks-" + pid + "-"))
                .map(File::toPath)
                .toList();
    }

    /** The processes whose command line has this text. A zombie has none. */
    static List<ProcessHandle> mentioning(String text) {
        return ProcessHandle.allProcesses()
                .filter(process -> commandLine(process).contains(text))
                .toList();
    }

    /** Waits for the processes that mention a folder, and then the folder itself, to be gone. */
    static void assertNothingLeftOf(Path folder, int seconds) throws InterruptedException {
        long deadline = System.nanoTime() + TimeUnit.SECONDS.toNanos(seconds);
        while (System.nanoTime() < deadline
                && (Files.exists(folder) || !mentioning(folder.toString()).isEmpty())) {
            Thread.sleep(50);
        }
        assertThat(mentioning(folder.toString())).isEmpty();
        assertThat(folder).doesNotExist();
    }

    /** ProcessHandle cuts a command line off at a length that a class path can fill. */
    private static String commandLine(ProcessHandle process) {
        try {
            return Files.readString(Path.of("/proc/" + process.pid() + "/cmdline"));
        } catch (IOException e) {
            return process.info().commandLine().orElse("");
        }
    }
}
