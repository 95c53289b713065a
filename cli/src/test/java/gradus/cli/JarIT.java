package gradus.cli;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import com.fasterxml.jackson.databind.JsonNode;
import gradus.cli.terminal.ShellCommand;
import gradus.core.Variant;
import gradus.core.matmul.Matmul;
import gradus.harness.bench.Fork;
import gradus.platform.ChildProcess;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.DisabledOnOs;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The finished jar and the launcher, in processes of their own. */
class JarIT {
    private static final String JAR =
            Path.of("target/gradus.jar").toAbsolutePath().toString();

    @Test
    void theVectorApiWorksWithNoFlagsAndNoWarning() throws Exception {
        Run run = Run.process(java("-jar", JAR, "matmul", "--size", "8", "--variant", "simd", "--json"));
        assertThat(run.err()).isEmpty();
        assertThat(run.json().get("verified").asBoolean()).isTrue();
    }

    @Test
    void withoutTheVectorModuleAutoStillWorksAndSimdNamesTheFlag() throws Exception {
        Run auto = Run.process(java("-cp", JAR, "gradus.cli.Gradus", "matmul", "--size", "8"));
        Run simd = Run.process(java("-cp", JAR, "gradus.cli.Gradus", "matmul", "--size", "8", "--variant", "simd"));
        assertThat(auto.status()).isZero();
        assertThat(simd.status()).isEqualTo(3);
        assertThat(simd.err()).contains("--add-modules jdk.incubator.vector");
    }

    @Test
    @EnabledOnOs(value = OS.LINUX, disabledReason = "needs /dev/full")
    void aFullDiskUnderStandardOutputFailsTheCommand() throws Exception {
        Run run =
                Run.process(java("-jar", JAR, "matmul", "--size", "2", "--json").redirectOutput(new File("/dev/full")));

        assertThat(run.status()).isEqualTo(1);
        assertThat(run.err()).contains("Standard output could not be written");
    }

    @Test
    @EnabledOnOs(value = OS.LINUX, disabledReason = "needs util-linux's script for a terminal")
    void onATerminalAnErrorBreaksOnlyBetweenWords() throws Exception {
        assumeTrue(ChildProcess.succeeds(List.of("script", "--version")), "script is not installed");
        String command = java("-jar", JAR, "matmul", "--variant", "none").command().stream()
                .map(ShellCommand::quote)
                .collect(joining(" "));
        Run run = Run.process(new ProcessBuilder("script", "-qec", command, "/dev/null"));

        assertThat(run.out().lines()).hasSizeGreaterThan(2).allMatch(line -> line.length() <= 80);
        assertThat(run.out().split("[\\s,.]+", -1))
                .containsAll(Matmul.variants().stream()
                        .map(Variant::name)
                        .filter(name -> !name.equals(Faulty.NAME))
                        .toList());
    }

    @Test
    @EnabledOnOs(value = OS.LINUX, disabledReason = "needs util-linux's script for a terminal")
    void aPauseLeavesNoPromptOnTheProjector() throws Exception {
        assumeTrue(ChildProcess.succeeds(List.of("script", "--version")), "script is not installed");
        String lab = java("-Dpicocli.ansi=true", "-jar", JAR, "lab", "deadlock", "--pause").command().stream()
                .map(ShellCommand::quote)
                .collect(joining(" "));
        ProcessBuilder terminal =
                new ProcessBuilder("sh", "-c", "printf '\\n\\n\\n\\n\\n\\n\\n\\n' | script -qec \"$0\" /dev/null", lab);
        terminal.environment().remove("NO_COLOR");

        String screen = Run.process(terminal).out();

        assertThat(screen).contains("[Enter]", "In this run");
        assertThat(screen.replaceAll("\\[Enter]\\S*\\r?\\n\033\\[A\033\\[2K", ""))
                .doesNotContain("[Enter]");
    }

    @Test
    void numbersIgnoreTheLocale() throws Exception {
        Run run = Run.process(java("-Duser.language=ar", "-Duser.country=EG", "-jar", JAR, "matmul", "--size", "12"));
        assertThat(run.out()).contains("C (12x12)").containsPattern("relative error \\d\\.\\de-0\\d");
    }

    @Test
    void workBeyondTheHeapIsRefusedWithBothByteCounts() throws Exception {
        Run run = Run.process(java("-Xmx64m", "-jar", JAR, "matmul", "--size", "4000", "--variant", "threads"));
        assertThat(run.status()).isEqualTo(2);
        assertThat(run.err()).containsPattern("needs 192,000,000 bytes .* has [\\d,]+ bytes .* -Xmx");
    }

    @Test
    void aContainersCpuQuotaSetsTheThreadCount() throws Exception {
        Run run = Run.process(java(
                "-XX:ActiveProcessorCount=3",
                "-jar",
                JAR,
                "bench",
                "matmul",
                "--variants",
                "threads",
                "--sizes",
                "16",
                "--budget",
                "0.1",
                "--no-baselines",
                "--json"));
        assertThat(run.json().at("/results/0/threads").asInt()).isEqualTo(3);
        assertThat(run.json().at("/results/0/status").asText()).isEqualTo("ok");
    }

    @Test
    @DisabledOnOs(value = OS.WINDOWS, disabledReason = "Windows does not tell a process's arguments")
    void killingABenchLeavesNoProcess() throws Exception {
        Process bench = java(
                        "-jar", JAR, "bench", "matmul", "--variants", "naive", "--sizes", "3000", "--budget", "900")
                .start();
        Optional<ProcessHandle> child = Optional.empty();
        while (child.isEmpty() && bench.isAlive()) {
            Thread.sleep(50);
            child = bench.children().filter(JarIT::isFork).findAny();
        }
        bench.destroyForcibly();
        assertThat(child.orElseThrow().onExit()).succeedsWithin(Duration.ofSeconds(30));
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    @DisabledOnOs(value = OS.WINDOWS, disabledReason = "Java cannot ask a process to stop there")
    void anInterruptedBenchKeepsWhatItMeasured(boolean killed, @TempDir Path out) throws Exception {
        String options = "--variants naive --sizes 8,9,10,11,12,13,14,15,16 --budget 0.1 --no-baselines";
        ProcessBuilder command = java("-jar", JAR, "bench", "matmul", "--out", out.toString());
        command.command().addAll(List.of(options.split(" ")));
        Process bench = command.start();
        List<ProcessHandle> forks = List.of();
        while (bench.isAlive() && forks.isEmpty()) {
            Thread.sleep(10);
            forks = Files.exists(out.resolve("report.html"))
                    ? bench.children().filter(JarIT::isFork).toList()
                    : List.of();
        }
        if (killed) {
            bench.toHandle().destroyForcibly();
        } else { // Like Ctrl-C, this reaches the measurement in hand too.
            bench.toHandle().destroy();
            forks.forEach(ProcessHandle::destroy);
        }
        String printed = bench.inputReader().readAllAsString();

        JsonNode kept = new Run(0, Files.readString(out.resolve("results.json")), "").json();
        assertThat(kept.get("complete").asText()).isEqualTo("false");
        assertThat(kept.findValuesAsText("status")).isNotEmpty().containsOnly("ok");
        assertThat(out.resolve("report.html")).content().contains("\"complete\":false", "echarts");
        if (!killed) {
            assertThat(printed).contains("matmul 8x8x8", "Interrupted", "report.html");
        }
    }

    @Test
    @DisabledOnOs(value = OS.WINDOWS, disabledReason = "the launcher is a shell script")
    void theLauncherRunsABundleFromAFolderWithASpaceThroughALink(@TempDir Path temporary) throws Exception {
        Path bundle = Files.createDirectory(temporary.resolve("my tools"));
        Files.copy(Path.of("../gradus"), bundle.resolve("gradus"));
        Files.createSymbolicLink(bundle.resolve("gradus.jar"), Path.of(JAR));
        Files.createSymbolicLink(bundle.resolve("runtime"), Path.of(System.getProperty("java.home")));
        Path link = Files.createSymbolicLink(temporary.resolve("link"), bundle.resolve("gradus"));

        Run run = Run.process(new ProcessBuilder("sh", link.toString(), "matmul", "--size", "4x4"));
        assertThat(run.status()).isEqualTo(2);
        assertThat(run.err())
                .isEqualToIgnoringNewLines(
                        "gradus: '4x4' is not a size. Write N or MxNxK, such as 2048 or 64x4096x512.");

        // That first product has made the cache. Java names it if it is told to, and refuses to start if it does not
        // fit.
        ProcessBuilder again = new ProcessBuilder("sh", link.toString(), "matmul", "--size", "8", "--json");
        again.environment().put("JDK_JAVA_OPTIONS", "-XX:AOTMode=on -XX:+PrintCommandLineFlags");
        Run cached = Run.process(again);
        assertThat(cached.status()).as(cached.err()).isZero();
        assertThat(cached.out()).contains("-XX:AOTCache=" + bundle.toRealPath(), "\"verified\" : true");
    }

    private static boolean isFork(ProcessHandle process) {
        return process.info().commandLine().orElse("").contains(Fork.class.getName());
    }

    private static ProcessBuilder java(String... args) throws IOException {
        List<String> command = new ArrayList<>(List.of(args));
        command.addFirst(Path.of(System.getProperty("java.home"), "bin", "java")
                .toRealPath()
                .toString());
        return new ProcessBuilder(command);
    }
}
