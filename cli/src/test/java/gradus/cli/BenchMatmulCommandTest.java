package gradus.cli;

import static gradus.cli.Run.gradus;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.withinPercentage;

import com.fasterxml.jackson.databind.JsonNode;
import gradus.harness.results.Statistics;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class BenchMatmulCommandTest {
    @TempDir
    static Path folder;

    private static Run run;
    private static JsonNode results;

    @BeforeAll
    static void benchARightAWrongAndAnAbsentRung() {
        run = gradus(
                "bench",
                "matmul",
                "--variants",
                "reordered," + Faulty.NAME + ",cuda",
                "--devices",
                99,
                "--sizes",
                "30x40x50",
                "--threads",
                "1,2",
                "--budget",
                0.2,
                "--forks",
                2,
                "--out",
                folder.resolve("new"),
                "--json");
        results = run.json().get("results");
    }

    @Test
    void eachOutcomeIsToldApart() {
        assertThat(run.status()).isEqualTo(1);
        assertThat(results.findValuesAsText("status")).containsExactly("ok", "failed", "skipped");
        assertThat(results.at("/1/reason").asText()).contains("wrong result");
        assertThat(results.at("/1/samples")).isEmpty();
        assertThat(results.get(1).has("gflops")).isFalse();
        assertThat(results.at("/2/reason").asText()).isNotEmpty();
    }

    @Test
    void figuresFollowFromTheSamples() {
        JsonNode result = results.get(0);
        double median = Statistics.median(
                result.get("samples").valueStream().map(JsonNode::asDouble).toList());
        JsonNode naive = run.json().at("/baselines/0");
        assertThat(result.get("samples").size()).isGreaterThanOrEqualTo(6);
        assertThat(result.get("medianSeconds").asDouble()).isEqualTo(median);
        assertThat(result.get("gflops").asDouble()).isCloseTo(2 * 30 * 40 * 50 / median / 1e9, withinPercentage(1e-6));
        assertThat(naive.get("variant").asText()).isEqualTo("naive");
        assertThat(result.get("speedupOverNaive").asDouble())
                .isEqualTo(naive.get("medianSeconds").asDouble() / median);
        assertThat(result.get("shareOfPeak").asDouble())
                .isCloseTo(
                        result.get("gflops").asDouble()
                                / run.json().at("/peaks/0/gflops").asDouble(),
                        withinPercentage(1e-6));
    }

    @Test
    void storesTheSameObjectWithItsVersion() throws IOException {
        assertThat(Files.readString(folder.resolve("new/results.json"))).isEqualToNormalizingNewlines(run.out());
        assertThat(run.json().get("schema").asInt()).isEqualTo(1);
        assertThat(run.json().get("complete").asBoolean()).isTrue();
        assertThat(run.json().get("command").asText())
                .startsWith("gradus bench matmul ")
                .endsWith(" --forks 2");
        assertThat(run.json().at("/peaks/0/bytesPerSecond").asDouble()).isPositive();
        assertThat(folder.resolve("new").toFile().list())
                .containsOnly(".gradus-files", "results.json", "results.csv", "report.html");
    }

    @Test
    void textStaysTextInTheSpreadsheetAndThePage() throws IOException {
        assertThat(Files.readString(folder.resolve("new/results.csv")))
                .startsWith("workload,variant,status,reason,threads,m,n,k,")
                .contains("\"'=HYPERLINK(")
                .hasLineCount(4);
        assertThat(Files.readString(folder.resolve("new/report.html")))
                .contains("| reordered |", "\\u003cb>faulty")
                .doesNotContain(Faulty.NAME);
    }

    @Test
    void askingOnlyForWhatCannotRunIsStatusThree() {
        Run alone = gradus("bench", "matmul", "--variants", "cuda", "--devices", 99);
        assertThat(alone.status()).isEqualTo(3);
        assertThat(alone.out()).contains("cuda: skipped: ");
    }
}
