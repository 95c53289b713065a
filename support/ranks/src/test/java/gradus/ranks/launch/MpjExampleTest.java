package gradus.ranks.launch;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.File;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.spi.ToolProvider;
import java.util.stream.Collectors;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Compiles the example and runs it under MPJ Express's own multicore starter, as the docs say to. */
class MpjExampleTest {

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            35 79 19 | -55803.0 at (34, 78) | -54986.0 at (34, 77)
            2 5 3    | -16.0 at (1, 4)      | -10.0 at (1, 3)
            """)
    void findsTheTwoSmallestCells(String shape, String first, String second, @TempDir Path classes) throws Exception {
        Rig.MPJ.launcher();
        MpjInstallation mpj = MpjInstallation.find().orElseThrow();
        String jars = mpj.jars().stream().map(Path::toString).collect(Collectors.joining(File.pathSeparator));
        String[] options = {"-cp", jars, "-d", classes.toString(), "../../examples/MpjMatmul.java"};
        assertThat(ToolProvider.findFirst("javac").orElseThrow().run(System.out, System.err, options))
                .isZero();

        List<String> command = new ArrayList<>();
        command.add(Path.of(System.getProperty("java.home"), "bin", "java").toString());
        command.addAll(List.of("-jar", mpj.home().resolve("lib/starter.jar").toString(), "-np", "4", "MpjMatmul"));
        command.addAll(List.of(shape.split(" ")));
        ProcessBuilder builder = new ProcessBuilder(command).directory(classes.toFile());
        builder.environment().put(MpjInstallation.VARIABLE, mpj.home().toString());
        builder.environment()
                .put("JAVA_TOOL_OPTIONS", "-Xbootclasspath/a:" + mpj.jars().getLast());
        builder.environment()
                .merge(
                        "PATH",
                        Path.of(command.getFirst()).getParent().toString(),
                        (path, jdk) -> jdk + File.pathSeparator + path);
        Run run = Run.of(builder, classes);
        assertThat(run.out().lines()).as(run.err()).containsSubsequence(first, second);
    }
}
