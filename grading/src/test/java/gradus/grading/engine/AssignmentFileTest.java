package gradus.grading.engine;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import gradus.core.BadInputException;
import gradus.grading.assignment.Assignment;
import gradus.grading.assignment.RubricItem;
import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class AssignmentFileTest {
    private String sample;

    @BeforeEach
    void readSample() throws IOException {
        try (InputStream bytes = AssignmentFileTest.class.getResourceAsStream("assignment.toml")) {
            sample = new String(bytes.readAllBytes(), StandardCharsets.UTF_8);
        }
    }

    @Test
    void readsAFileAsWindowsSavesIt(@TempDir Path folder) {
        Assignment assignment = AssignmentFile.read(
                Fixture.write(folder, AssignmentFile.NAME, "\uFEFF" + sample.replace("\n", "\r\n")));

        assertThat(assignment.maxScore()).isEqualTo(100);
        assertThat(assignment.limits().call()).isEqualTo(Duration.ofSeconds(5));
        assertThat(assignment.rubric().getLast())
                .isEqualTo(new RubricItem.Speed("Speed", 40, "640", "blocked", 0.1, 1.5));
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            format = 1           | format = 2            | 1  | Use a newer Gradus
            format = 1           | # none                | 1  | needs a line 'format = ...'
            "sample"             | "two words"           | 2  | one word
            "sample"             | sample                | 2  | not valid TOML
            = "matmul"           | = "ep"                | 4  | is for the workload "matmul"
            "java-matmul"        | "java"                | 5  | Choose from java-matmul
            threads = 2          | thread = 2            | 7  | 'thread' is not a key here
            threads = 2          | threads = 2.5         | 7  | whole number from 1
            ["threads"]          | ["java.util.concurent"] | 8 | no API 'java.util.concurent'
            ["threads"]          | "threads"             | 8  | must be a list
            call_seconds = 5     | call_seconds = nan    | 11 | number from 0.01 to 3600
            memory_mb            | call_seconds          | 12 | previously defined
            points = 25          | points = "25"         | 16 | without quotes
            "accuracy"           | "acuracy"             | 18 | no suite 'acuracy'
            "1x97x203"           | "1x97"                | 22 | is not a size
            "1x97x203"           | 203                   | 22 | must be in quotes
            "1x97x203"           | "0"                   | 22 | needs a row
            "1x97x203"           | "9000"                | 22 | memory_mb
            "Minima"             | "Product"             | 26 | An earlier item has this name
            check = "technique"  | chek = "technique"    | 34 | 'chek' is not a key
            shape = "640"        | # none                | 38 | needs a line 'shape = ...'
            "blocked"            | "auto"                | 43 | no baseline 'auto'
            full = 1.5           | full = 0.1            | 45 | full must be more than zero
            """)
    void aMistakeIsReportedWithItsLine(String right, String wrong, int line, String words) {
        assertThatThrownBy(() -> AssignmentFile.parse("a.toml", sample.replace(right, wrong)))
                .isInstanceOf(BadInputException.class)
                .hasMessageStartingWith("a.toml, line " + line + ": ")
                .hasMessageContaining(words);
    }

    @Test
    void aCommentCannotGiveAHiddenShapeAway() {
        String text = sample.replace(
                "points = 25", "points = 25 # 67x131x45 is the hard one\n# hidden_shapes = [\"9x9x99\"]");

        assertThat(AssignmentFile.publicCopy("a.toml", text))
                .contains("points = 25\n")
                .doesNotContain("67x131x45", "9x9x99");
    }

    @Test
    void thePublicCopyLacksOnlyTheHiddenShapes() {
        String copy = AssignmentFile.publicCopy("a.toml", sample);

        assertThat(copy).doesNotContain("hidden", "67x131x45", "1x97x203").contains("# The class that");
        assertThat(AssignmentFile.parse("copy", copy).rubric())
                .hasSize(4)
                .first()
                .isEqualTo(new RubricItem.Cases(
                        "Product", 25, List.of("shapes", "accuracy"), List.of("100x90x80"), List.of()));
    }
}
