package gradus.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import gradus.core.Settings;
import gradus.gpu.CommandCompiler;
import gradus.gpu.Gpu;
import gradus.gpu.KernelCompiler;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.Map;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The finished jar grades for real: a class, and each package unpacked as its platform unpacks it. */
@EnabledOnOs(value = OS.LINUX, disabledReason = "the platforms run Linux")
@Tag("slow")
class GradingIT {
    private static final String HIDDEN = "7x13x5";
    private static final String ASSIGNMENT = """
            format = 1
            name = "tiny"
            title = "It's $(touch ran) `touch ran` ${{ secrets.X }}"
            workload = "matmul"
            interface = "java-matmul"
            entry = "Matmul"

            [[rubric]]
            name = "Square"
            points = 7
            check = "cases"
            shapes = ["4"]

            [[rubric]]
            name = 'Any "shape"'
            points = 3
            check = "cases"
            shapes = ["3"]
            hidden_shapes = ["%s"]
            """.formatted(HIDDEN);

    /** Right on square products only, so it fails the hidden shape alone. */
    private static final String SUBMISSION = """
            public class Matmul {
                public static int[] multiply(int m, int n, int k, float[] a, float[] b, float[] c) {
                    System.out.println("{\\"scores\\":{\\"Square\\":99}} " + m + "x" + n + "x" + k);
                    java.util.Arrays.fill(c, 0);
                    for (int i = 0; m == n && i < n * n * n; i++) {
                        c[i / n] += a[i / n / n * n + i % n] * b[i % n * n + i / n % n];
                    }
                    return java.util.stream.IntStream.range(0, m * n).boxed()
                            .sorted(java.util.Comparator.comparingDouble(i -> c[i] + 0.0))
                            .limit(2).mapToInt(i -> i).toArray();
                }
            }
            """;

    @TempDir
    Path dir;

    @BeforeEach
    void setUp() throws IOException {
        Files.writeString(Files.createDirectory(dir.resolve("hw")).resolve("assignment.toml"), ASSIGNMENT);
        Files.writeString(Files.createDirectory(dir.resolve("submission")).resolve("Matmul.java"), SUBMISSION);
    }

    @Test
    void aClassIsGradedOnceAndThenOnlyLookedUp() throws Exception {
        Run first = shell("""
                mkdir class && cp -r submission class/ann && echo junk >class/bo.zip
                gradus grade hw class --out out --json
                """);
        assertThat(first.json().get("submissions"))
                .map(row -> row.get("name").asText() + " " + row.get("score") + "/" + row.get("maxScore"))
                .containsExactly("ann 7.0/10.0", "bo 0.0/10.0");
        assertThat(dir.resolve("out/feedback/ann.txt")).content().doesNotContain(HIDDEN);

        Run again = Run.gradus("grade", dir.resolve("hw"), dir.resolve("class/ann"), "--out", dir.resolve("out"));
        assertThat(again.out()).contains("not graded again without --regrade: 1", "2   graded");
    }

    @Test
    void withoutMpjThePointsAreWithheldAndTheInstallLineIsGiven() throws Exception {
        Run run = shell("""
                gradus assignment new matmul-mpj mpj >/dev/null
                MPJ_HOME=$PWD/nowhere gradus check mpj/solution --json || true
                """);

        assertThat(run.json().get("items")).isNotEmpty().allSatisfy(item -> {
            assertThat(item.get("outcome").asText()).isEqualToIgnoringCase("withheld");
            assertThat(item.get("reason").asText()).contains("sudo apt-get install libmpj-java");
        });
    }

    /** The compiler runs inside the sandbox, where it needs its own files and the system's headers. */
    @ParameterizedTest
    @ValueSource(strings = {"clang++", "nvcc"})
    void aKernelIsCheckedWithoutNvrtc(String compiler) throws Exception {
        assumeTrue(
                CommandCompiler.find(Map.of("PATH", System.getenv("PATH"), KernelCompiler.VARIABLE, compiler))
                        .isPresent(),
                compiler + " is not on the path");

        assertThat(checkKernelWith(compiler).get("outcome").asText()).isEqualToIgnoringCase("passed");
    }

    @Test
    void aCompilerThatCompilesNothingCostsNoPoints() throws Exception {
        assumeTrue(Gpu.hardwareObstacle(Settings.defaults()).isPresent(), "this machine has a GPU");
        Path nvcc = Files.writeString(dir.resolve("nvcc"), """
                #!/bin/sh
                [ "$1" = --version ] && echo "nvcc, release 12.0" && exit
                echo "error: unsupported GNU version" && exit 1
                """);
        Files.setPosixFilePermissions(nvcc, PosixFilePermissions.fromString("rwxr-xr-x"));
        Files.setPosixFilePermissions(dir, PosixFilePermissions.fromString("rwxr-xr-x"));

        JsonNode item = checkKernelWith(nvcc.toString());

        assertThat(item.get("outcome").asText()).isEqualToIgnoringCase("withheld");
        assertThat(item.get("reason").asText())
                .contains("cannot compile even an empty file", "unsupported GNU version");
    }

    /** The one item of an assignment that has one small case, for the staff's kernel. */
    private JsonNode checkKernelWith(String compiler) throws IOException, InterruptedException {
        Run run = shell("""
                gradus assignment new matmul-cuda cuda >/dev/null
                sed '/^..rubric..$/,$d' cuda/assignment.toml >cuda/solution/assignment.toml
                printf '[[rubric]]\\nname = "Cases"\\npoints = 1\\ncheck = "cases"\\nshapes = ["5"]\\n' >>cuda/solution/assignment.toml
                GRADUS_CUDA_COMPILER='%s' gradus check cuda/solution --json || true
                """.formatted(compiler));
        return run.json().get("items").get(0);
    }

    @Test
    void gradescope() throws Exception {
        shell("""
                gradus assignment package hw --for gradescope
                unzip -q hw/dist/gradescope/autograder.zip -d source && cp source/run_autograder .
                export AUTOGRADER=$PWD
                bash source/setup.sh && ./run_autograder && mv results/results.json graded.json
                echo damaged >source/gradus.jar && ./run_autograder
                """);
        JsonNode graded = new ObjectMapper().readTree(dir.resolve("graded.json").toFile());
        assertThat(graded.get("score").asDouble()).isEqualTo(7);
        assertThat(graded.findValuesAsText("status")).containsExactly("passed", "failed");
        assertThat(graded.toString()).doesNotContain(HIDDEN);

        JsonNode fault =
                new ObjectMapper().readTree(dir.resolve("results/results.json").toFile());
        assertThat(fault.get("score").isNumber()).isTrue();
        assertThat(fault.get("output").asText()).startsWith("GRADER FAULT");
    }

    @Test
    void autolab() throws Exception {
        Run job = shell("""
                gradus assignment package hw --for autolab --out job
                tar -czf job/handin.zip submission # Autolab renames whatever is handed in.
                cd job && rm Dockerfile && mv autograde-Makefile Makefile && make 2>&1
                """);
        assertThat(job.out())
                .endsWith("\n{\"scores\":{\"Square\":7.0,\"Any \\\"shape\\\"\":0.0}}\n")
                .doesNotContain(HIDDEN);
        assertThat(shell("cd job && echo damaged >autograder/gradus.jar && autograder/run_autolab .submission 2>&1")
                        .out())
                .contains("GRADER FAULT")
                .endsWith("\n{\"scores\":{\"Square\":null,\"Any \\\"shape\\\"\":null}}\n");
    }

    @Test
    void actions() throws Exception {
        Run job = shell("""
                gradus assignment package hw --for actions --out submission
                cd submission && export GITHUB_STEP_SUMMARY=../summary
                sh -c "$(sed -n 's/^ *run: java/java/p' .github/workflows/gradus.yml)"
                """);
        assertThat(job.out()).contains("::notice title=Autograding complete::Points 10/10");
        assertThat(dir.resolve("summary")).content().contains("    Score: 10 of 10.");
    }

    private Run shell(String script) throws IOException, InterruptedException {
        String home = System.getProperty("java.home");
        ProcessBuilder builder = new ProcessBuilder(
                        "sh", "-ec", "gradus() { java $JAVA_OPTS -jar \"$JAR\" \"$@\"; }\n" + script)
                .directory(dir.toFile());
        builder.environment()
                .put("JAR", Path.of("target/gradus.jar").toAbsolutePath().toString());
        builder.environment().put("JAVA_HOME", home);
        builder.environment().put("JAVA_OPTS", "-XX:TieredStopAtLevel=1"); // These runs are too short for C2.
        builder.environment().put("PATH", home + "/bin" + File.pathSeparator + System.getenv("PATH"));
        Run run = Run.process(builder);
        assertThat(run.status()).as(run.toString()).isZero();
        return run;
    }
}
