package gradus.grading.batch;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import gradus.core.BadInputException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.apache.commons.io.FileUtils;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class StoreTest {
    /** Every later release must read this. */
    private static final String FORMAT_1 = """
            {"format": 1, "assignment": "hw", "student": {"name": "Ann", "id": "7"}, "origin": "/class/ann",
             "fault": null,
             "graded": {"date": "2026-03-01T09:00:00Z", "assignmentDigest": "first", "sourcesDigest": "0",
              "remarks": ["Late."],
              "grade": {"fault": null, "protections": [], "items": [
               {"name": "Right", "earned": 60, "max": 60, "outcome": "PASSED", "reason": "", "feedback": [], "timing": null},
               {"name": "Speed", "earned": 12.5, "max": 40, "outcome": "PARTIAL", "reason": "", "feedback": [],
                "timing": {"ratio": 0.5, "seconds": 2, "baselineSeconds": 1, "rate": "1 GFLOP/s", "samples": 9}}]}}}
            """;

    private Classroom room;
    private Path stored;

    @BeforeEach
    void setUp(@TempDir Path dir) throws IOException {
        room = new Classroom(dir);
        stored = Files.createDirectories(room.out.resolve("grades")).resolve("ann-7.json");
        Files.writeString(stored, FORMAT_1);
    }

    @Test
    void readsFormat1AndClearsWhatAKillLeft() throws IOException {
        Path left = Files.writeString(stored.resolveSibling(".gradus-1.tmp"), "{");
        room.run(room.handIn("bo", 1));
        assertThat(room.column("score", "remarks")).isEqualTo(Map.of("Ann", "72.5 Late.", "bo", "11 "));
        assertThat(left).doesNotExist();
    }

    /** The samples are what release 0.1 wrote for this assignment file. */
    @Test
    void aFolderOfRelease01OpensWholeAndIsRescored() throws IOException {
        Path sample = copyTheSample();
        room.toml = Files.readString(sample.resolve("assignment.toml"));
        room.run();

        Map<String, String> before = new TreeMap<>();
        Files.readAllLines(sample.resolve("out/gradebook.csv")).stream()
                .skip(1)
                .map(line -> line.split(",", -1))
                .forEach(cells ->
                        before.put(cells[0], String.join(" ", List.of(cells).subList(1, 8))));
        assertThat(room.column("id", "status", "score", "maxScore", "withheld", "Right", "Loops"))
                .hasSize(2)
                .isEqualTo(before);
        assertThat(room.out.resolve("earlier/feedback/ann-1.txt"))
                .hasSameTextualContentAs(sample.resolve("out/feedback/ann-1.txt"));

        room.toml = room.toml.replace("points = 60", "points = 30");
        room.run();
        assertThat(room.column("status", "score")).isEqualTo(Map.of("ann", "graded 70", "bo", "graded 0"));
    }

    @Test
    void aGradebookOfRelease01WithAColumnAddedIsLeftAlone() throws IOException {
        copyTheSample();
        Path gradebook = room.out.resolve("gradebook.csv");
        String edited = Files.readString(gradebook).replace("format", "format,bonus");
        Files.writeString(gradebook, edited);

        assertThatThrownBy(room::run).hasMessageContaining("Gradus will not replace it");
        assertThat(gradebook).hasContent(edited);
    }

    private Path copyTheSample() throws IOException {
        Path sample = Path.of("src/test/resources/gradus/grading/batch/format-1");
        Files.delete(stored);
        FileUtils.copyDirectory(sample.resolve("out").toFile(), room.out.toFile());
        return sample;
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            "format": 1     | "format": 3      | Use a newer Gradus
            "format": 1,    | ''               | is damaged
            }]}}}           | ''               | is damaged
            "earned": 12.5, | ''               | is damaged
            "earned": 12.5  | "earned": null   | is damaged
            ["Late."]       | [null]           | is damaged
            "hw"            | "other"          | holds the grades of 'other'
            """)
    void refusesWhatItCannotTrustAndChangesNothing(String from, String to, String message) throws IOException {
        Files.writeString(stored, FORMAT_1.replace(from, to));
        Path bo = room.handIn("bo", 1);
        assertThatThrownBy(() -> room.run(bo))
                .isInstanceOf(BadInputException.class)
                .hasMessageContaining(message);
        assertThat(stored).hasContent(FORMAT_1.replace(from, to));
        assertThat(room.out.resolve("gradebook.csv")).doesNotExist();
    }

    @Test
    void aSecondRunIsRefusedUntilTheFirstEnds() throws IOException {
        Path bo = room.handIn("bo", 1);
        try (var _ = Store.open(room.out, "hw")) {
            assertThatThrownBy(() -> room.run(bo)).hasMessageContaining("Another gradus grade is writing");
        }
        assertThat(room.run(bo)).hasSize(1);
    }
}
