package gradus.report;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import gradus.platform.ChildProcess;
import gradus.report.text.Json;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Every table of a large report, set by the real LaTeX. */
@Tag("slow")
class LatexFitsTest {

    @ParameterizedTest
    @ValueSource(ints = {10, 11, 12})
    void noTableRunsOffAnA4Page(int points, @TempDir Path folder) throws Exception {
        assumeTrue(
                ChildProcess.succeeds(List.of("pdflatex", "--version")),
                "pdflatex is not installed (apt install texlive-latex-base)");
        Invented other = Invented.everything();
        other.product("naive", 10, 1, 1).put("status", "failed").put("reason", Invented.HOSTILE);
        Report report = Report.of(List.of(
                Invented.fullLadder().writeTo(folder.resolve("before_the_change_to_the_packing_of_both_operands.json")),
                other.writeTo(folder.resolve("AFTER.json")),
                Path.of("src/test/resources/gradus/report/0.1.0-ep.json")));
        String tables = ReportTest.figures(report).stream()
                .flatMap(figure -> figure.panels().stream())
                .filter(panel -> panel.table() != null)
                .map(panel -> Json.tree(panel.table()).get("latex").asText() + "\\clearpage\n")
                .collect(joining());
        Files.writeString(
                folder.resolve("tables.tex"),
                "\\documentclass[a4paper," + points + "pt]{article}\n\\begin{document}\n" + tables
                        + "\\end{document}\n");

        Process latex = new ProcessBuilder("pdflatex", "-interaction=batchmode", "-no-shell-escape", "tables.tex")
                .directory(folder.toFile())
                .start();
        assertThat(latex.waitFor(Duration.ofMinutes(2))).isTrue();

        assertThat(Files.readAllLines(folder.resolve("tables.log"), StandardCharsets.ISO_8859_1))
                .anyMatch(line -> line.startsWith("Output written"))
                .filteredOn(line -> line.startsWith("!") || line.contains("Overfull") || line.contains("too large"))
                .isEmpty();
        PageLayoutTest.keep("tables-" + points + ".pdf", Files.readAllBytes(folder.resolve("tables.pdf")));
    }
}
