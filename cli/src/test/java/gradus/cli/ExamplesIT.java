package gradus.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.File;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import javax.tools.ToolProvider;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The manual's example programs, compiled and run against the finished jar. */
class ExamplesIT {
    private static final String JAR = "target/gradus.jar";

    @TempDir
    static Path classes;

    @BeforeAll
    static void compile() {
        String[] arguments = Stream.concat(
                        Stream.of("-cp", JAR, "-d", classes.toString()),
                        Stream.of("Multiply", "Experts", "Transposed", "MoeLayer")
                                .map(name -> "../examples/" + name + ".java"))
                .toArray(String[]::new);
        assertThat(ToolProvider.getSystemJavaCompiler().run(null, null, null, arguments))
                .isZero();
    }

    @Test
    void multiply() throws Exception {
        assertThat(output("Multiply"))
                .containsExactly(
                        "[-5.0, 6.0, -8.0, 12.0], smallest -8.0 at (1, 0) and -5.0 at (0, 0)",
                        "-8.0 at (1, 0)",
                        "-16.0 at (0, 0)",
                        "-26.0 at (0, 0)");
    }

    @Test
    void experts() throws Exception {
        assertThat(output("Experts")).containsExactly("[6.0, 22.0]", "[28.0, 75.0]");
    }

    @Test
    void moeLayerAgreesAsThreadsAndAsProcesses() throws Exception {
        String zero = "rank 0: [6.0, 22.0, 48.0]", one = "rank 1: [28.0, 75.0, 48.0]";
        assertThat(output("MoeLayer")).containsExactlyInAnyOrder("As threads:", zero, one, "As processes:", zero, one);
    }

    @Test
    void aRungOnTheClassPathIsFoundAndPassesTheSuite() throws Exception {
        Path services = Files.createDirectories(classes.resolve("META-INF/services"));
        Files.writeString(services.resolve("gradus.core.Variant"), "Transposed");

        assertThat(output("gradus.cli.Gradus", "verify", "matmul", "--variants", "transposed"))
                .anyMatch(line -> line.matches(".*transposed.*passed.*"));
    }

    private static List<String> output(String... program) throws Exception {
        List<String> command = new ArrayList<>(List.of(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "--add-modules=jdk.incubator.vector",
                "--enable-native-access=ALL-UNNAMED",
                "--class-path=" + JAR + File.pathSeparator + classes));
        command.addAll(List.of(program));
        Run run = Run.process(new ProcessBuilder(command));
        assertThat(run.status()).as(run.err()).isZero();
        return run.out().lines().toList();
    }
}
