package gradus.cli;

import static gradus.cli.Run.gradus;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.io.Writer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** No command replaces what it did not write, or loses its output in silence. */
class NothingIsLostTest {
    private static final Path FIRST_RELEASE =
            Path.of("../support/report/src/test/resources/gradus/report/0.1.0-matmul.json");

    @TempDir
    Path folder;

    @Test
    void theProductNeverReplacesAnInputUnderAnyName() throws IOException {
        Path a = Files.writeString(folder.resolve("A.csv"), "1.5,2\n3,4\n");
        for (Path out : List.of(a, folder.resolve("./A.csv"), Files.createLink(folder.resolve("same.csv"), a))) {
            Run run = gradus("matmul", a, a, "--out", out);

            assertThat(run.status()).isEqualTo(2);
            assertThat(run.err()).contains("would replace the input");
        }
        assertThat(a).hasContent("1.5,2\n3,4\n");
    }

    @Test
    void theResultsOfTheFirstReleaseSurviveARunThatTimesNothingAndOneThatTimesSomething() throws IOException {
        Path results = Files.copy(FIRST_RELEASE, folder.resolve("results.json"));

        Run skipped = benchNothing();
        assertThat(skipped.status()).isEqualTo(3);
        assertThat(skipped.err()).contains("earlier results", "are kept");
        assertThat(results).hasSameTextualContentAs(FIRST_RELEASE);

        Run timed = gradus(
                "bench",
                "matmul",
                "--variants",
                "naive",
                "--sizes",
                4,
                "--budget",
                0.01,
                "--no-baselines",
                "--out",
                folder);
        assertThat(timed.out()).contains("were moved to");
        assertThat(folder.resolve("earlier/results.json")).hasSameTextualContentAs(FIRST_RELEASE);

        String measured = Files.readString(results);
        assertThat(benchNothing().status()).isEqualTo(3);
        assertThat(results).hasContent(measured).content().contains("--sizes 4 ");
    }

    @ParameterizedTest
    @ValueSource(strings = {"results.json", "results.csv", "report.html"})
    void aFileOfTheUsersOwnIsRefusedBeforeAnyWork(String name) throws IOException {
        Path own = Files.writeString(folder.resolve(name), "mine");

        assertThat(benchNothing().status()).isEqualTo(2);
        assertThat(own).hasContent("mine");
    }

    @Test
    void anEditedPageIsNotDrawnOver() throws IOException {
        assertThat(gradus("report", FIRST_RELEASE, "--out", folder).status()).isZero();
        assertThat(gradus("report", FIRST_RELEASE, "--out", folder).status()).isZero();
        Files.writeString(folder.resolve("report.html"), "my notes");

        assertThat(gradus("report", FIRST_RELEASE, "--out", folder).err()).contains("has been edited");
        assertThat(folder.resolve("report.html")).hasContent("my notes");
    }

    @ParameterizedTest
    @ValueSource(strings = {"--version", "--help", "matmul --size 2 --json", "matmul --size 2"})
    void standardOutputThatCannotBeWrittenFailsTheCommand(String command) throws IOException {
        Writer full = Writer.nullWriter();
        full.close();
        StringWriter err = new StringWriter();

        assertThat(Gradus.run(command.split(" ", -1), new PrintWriter(full, true), new PrintWriter(err, true)))
                .isEqualTo(1);
        assertThat(err.toString()).contains("Standard output could not be written");
    }

    private Run benchNothing() {
        return gradus("bench", "matmul", "--variants", "cuda", "--devices", 99, "--out", folder);
    }
}
