package gradus.cli;

import static gradus.cli.Run.gradus;
import static org.assertj.core.api.Assertions.assertThat;

import gradus.cli.terminal.ShellCommand;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ReportCommandTest {
    private static final Path STORED = Path.of("../support/report/src/test/resources/gradus/report/schema-1-ep.json");

    @TempDir
    Path folder;

    @Test
    void aRunComparedWithItselfIsAllNoise() throws IOException {
        Files.copy(STORED, Files.createDirectory(folder.resolve("after")).resolve("results.json"));
        Run run = gradus("report", STORED, folder.resolve("after"), "--out", folder.resolve("new/page"), "--json");
        assertThat(run.status()).isZero();
        assertThat(run.json().findValuesAsText("verdict")).hasSize(4).containsOnly("within noise");
        assertThat(run.json().at("/differences/0/run").asText()).isEqualTo("(2) after");
        assertThat(Path.of(run.json().get("report").asText()))
                .hasFileName("report.html")
                .isNotEmptyFile();
    }

    @Test
    void aBadFileIsRefusedBeforeAnythingIsWritten() {
        Run run = gradus("report", STORED, "pom.xml", "--out", folder.resolve("page"));
        assertThat(run.status()).isEqualTo(2);
        assertThat(run.err()).contains("pom.xml is not JSON");
        assertThat(folder).isEmptyDirectory();
    }

    @Test
    void theStoredCommandCanBePastedAndDoesNotOverwriteItsResults() {
        assertThat(ShellCommand.of(
                        List.of("bench", "ep", "Ann's $x", "--out", "a", "--experts=8", "--out=b", "--json")))
                .isEqualTo("gradus bench ep 'Ann'\\''s $x' --experts=8");
    }
}
