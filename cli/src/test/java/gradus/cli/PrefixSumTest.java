package gradus.cli;

import static gradus.cli.Run.gradus;
import static org.assertj.core.api.Assertions.assertThat;

import gradus.harness.results.Result;
import gradus.report.data.Results;
import gradus.report.data.ResultsReader;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The harness, the commands and the report know nothing of {@link PrefixSum}. */
class PrefixSumTest {

    @Test
    void itIsListedAndVerified() {
        assertThat(gradus("list").out()).contains("prefix-sum", "one running sum");
        assertThat(gradus("verify", PrefixSum.ID).out().lines())
                .hasSize(2)
                .allMatch(line -> line.endsWith("passed all 3 cases"));
    }

    @Test
    void itIsTimedBesideItsYardstickAndItsStoredResultsAreDrawn(@TempDir Path folder) {
        Run bench =
                gradus("bench", PrefixSum.ID, "--variants", "loop", "--sizes", 500, "--budget", 0.05, "--out", folder);
        assertThat(bench.status()).as(bench.err()).isZero();
        assertThat(bench.out()).contains("prefix-sum 500 numbers", "Gsums/s", "jdk");

        Results stored = ResultsReader.read(folder.resolve("results.json"));
        Result loop = stored.results().getFirst();
        assertThat(loop.problem()).isEqualTo(new PrefixSum.Numbers(500));
        assertThat(loop.ratios().vendorRatio())
                .isEqualTo(stored.baselines().getFirst().seconds().over(loop.seconds()));
        assertThat(folder.resolve("results.csv")).content().contains("threads,count,idea");

        Run report = gradus("report", folder, folder, "--out", folder.resolve("again"));
        assertThat(report.out()).contains("2 within noise");
        assertThat(folder.resolve("again/report.html"))
                .content()
                .contains("prefix-sum-ladder", "one running sum", "| 500 numbers | loop |");
    }
}
