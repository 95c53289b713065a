package gradus.cli;

import static gradus.cli.Run.gradus;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import gradus.harness.results.Result;
import gradus.report.data.ResultsReader;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class CheckReportTest {
    /** Right, for a product of one cell. */
    private static final String CODE = "class NAME { static int[] multiply(int m, int n, int k, float[] a, float[] b,"
            + " float[] c, int threads) { c[0] = 0; for (int p = 0; p < k; p++) c[0] += a[p] * b[p]; FAULT"
            + " return new int[] {0, -1}; } }";

    @TempDir
    Path project;

    private Path report;

    @BeforeEach
    void writeAProjectInParts() throws IOException {
        report = project.resolve("report");
        Files.writeString(project.resolve("assignment.toml"), """
                format = 1
                name = "tiny"
                workload = "matmul"
                interface = "java-matmul"
                limits = {timing_seconds = 0.03}
                part = [
                  {name = "plain", entry = "Plain"},
                  {name = "team", entry = "Team", threads = 2},
                  {name = "broken", entry = "Broken", threads = 2},
                  {name = "fickle", entry = "Fickle", threads = 2},
                ]
                rubric = [
                  {part = "plain", name = "Right", points = 1, check = "cases", shapes = ["1"]},
                  {part = "team", name = "Right", points = 1, check = "cases", shapes = ["1x1x40"]},
                  {part = "broken", name = "Right", points = 1, check = "cases", shapes = ["1x1x40"]},
                  {part = "fickle", name = "Right", points = 1, check = "cases", shapes = ["1x1x40"]},
                ]
                """);
        write("Plain", "");
        write("Team", "");
        write("Broken", "c[0]++;");
        write("Fickle", "if (threads == 3) c[0]++;");
    }

    @Test
    @Tag("slow")
    void thePartsThatAreRightClimbOverTheSequentialOne() {
        Run run = gradus("check", project, "--report", report, "--threads", "3");

        assertThat(run.status()).isEqualTo(1);
        List<Result> rows = ResultsReader.read(report.resolve("results.json")).results();
        assertThat(rows)
                .filteredOn(row -> !row.variant().contains("faulty")) // Another test's rung, which tops its tier.
                .extracting(row -> row.variant() + " " + row.threads() + " " + row.status())
                .containsExactly(
                        "your plain 1 ok",
                        "Gradus's blocked 1 ok",
                        "your team 1 ok",
                        "your team 3 ok",
                        "your broken 1 failed",
                        "your fickle 1 failed");
        assertThat(rows).filteredOn(Result::ok).allSatisfy(row -> {
            assertThat(row.problem().sizes()).isEqualTo("1x1x40");
            assertThat(row.ratios().speedupOverSequential())
                    .isCloseTo(rows.getFirst().seconds().over(row.seconds()), within(1e-9));
        });
        assertThat(rows.getLast().reason()).contains("with 3 threads", "C(0, 0)");
        assertThat(run.out()).contains("serial fraction", "Report: " + report.resolve("report.html"));
        assertThat(report.resolve("report.html"))
                .content()
                .contains("Your ladder", "Strong scaling")
                .doesNotContain("gradus bench matmul");

        Path results = report.resolve("results.json");
        Run compared = gradus("report", results, results, "--out", project.resolve("both"));
        assertThat(compared.status()).isZero();
        assertThat(compared.out()).doesNotContain("No variant");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            --threads 2                   | Add --report DIR
            --report REPORT --replay x    | needs the whole check
            --report REPORT --threads 0   | from 1 to 64
            --report REPORT --part plain --threads 2 | Leave out --threads
            --report REPORT --size 20000  | needs memory_mb
            --report REPORT               | report.html
            """)
    void refusesBeforeAnyWork(String options, String message) throws IOException {
        Path own = Files.writeString(Files.createDirectory(report).resolve("report.html"), "my own");

        Run run =
                gradus((Object[]) ("check " + project + " " + options.replace("REPORT", report.toString())).split(" "));

        assertThat(run.status()).isEqualTo(2);
        assertThat(run.err()).contains(message);
        assertThat(own).hasContent("my own");
        assertThat(project.resolve(".gradus")).doesNotExist();
    }

    @Test
    @Tag("slow")
    void withAReportTheAnswerIsStillOneObject() {
        Run run = gradus("check", project, "--part", "plain", "--report", report, "--json");

        assertThat(run.json().path("score").asDouble()).isEqualTo(1);
        assertThat(report.resolve("report.html")).exists();
    }

    private void write(String name, String fault) throws IOException {
        Files.writeString(
                project.resolve(name + ".java"), CODE.replace("NAME", name).replace("FAULT", fault));
    }
}
