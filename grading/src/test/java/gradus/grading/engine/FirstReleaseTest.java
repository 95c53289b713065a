package gradus.grading.engine;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import gradus.grading.assignment.Assignment;
import gradus.grading.assignment.RubricItem;
import gradus.grading.course.ShippedAssignment;
import gradus.grading.engine.Grade.Item;
import gradus.grading.platform.Platform;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.tomlj.Toml;
import org.tomlj.TomlTable;

/** The samples are what release 0.1 wrote. StoreTest has its grade records and its gradebook. */
class FirstReleaseTest {
    private static final Path SAMPLES = Path.of("src/test/resources/gradus/grading/batch/format-1");
    private static final Assignment THREADS = AssignmentFile.read(SAMPLES.resolve("course/matmul-threads.toml"));

    @TempDir
    Path project;

    @ParameterizedTest
    @ValueSource(
            strings = {
                "matmul-blocking",
                "matmul-vector",
                "matmul-threads",
                "matmul-forkjoin",
                "matmul-cuda",
                "matmul-mpi",
                "ep-ring"
            })
    void anAssignmentKeepsItsItemsAndPoints(String name) throws IOException {
        Path file = SAMPLES.resolve("course/" + name + ".toml");

        assertThat(AssignmentFile.read(file).rubric())
                .extracting(item ->
                        tuple(item.name(), item.points(), item.runSettings().getFirst()))
                .isEqualTo(Toml.parse(file).getArrayOrEmpty("rubric").toList().stream()
                        .map(TomlTable.class::cast)
                        .map(item -> tuple(item.get("name"), (double) item.getLong("points"), item.get("check")))
                        .toList());
    }

    @Test
    void aSolutionEarnsWhatItDidAndGradescopeGetsTheSameKeys() throws IOException {
        Assignment untimed = THREADS.withRubric(THREADS.rubric().stream()
                .filter(item -> !(item instanceof RubricItem.Speed))
                .toList());
        Path solution = EditedSolutions.solution(ShippedAssignment.named("matmul-threads"), project);
        List<Item> items =
                new ArrayList<>(Fixture.grade(Fixture.STAFF, untimed, solution).items());
        items.add(Item.withheld(THREADS.rubric().getLast(), "it is busy."));

        ObjectMapper json = new ObjectMapper();
        JsonNode before =
                json.readTree(SAMPLES.resolve("gradescope-results.json").toFile());
        JsonNode now = json.readTree(Platform.GRADESCOPE.report("", List.of(), new Grade(items, null, List.of())));
        for (String key : List.of("name", "score", "max_score", "status")) {
            assertThat(now.findValues(key)).isNotEmpty().isEqualTo(before.findValues(key));
        }
        assertThat(now.get("extra_data").properties())
                .containsAll(before.get("extra_data").properties());
    }

    @Test
    void aHistoryOpensAndGrows() throws IOException {
        Files.copy(
                SAMPLES.resolve("history.json"),
                Files.createDirectory(project.resolve(".gradus")).resolve("history.json"));

        History.of(project).append(project, THREADS, new Grade(List.of(), null, List.of()));

        History history = History.of(project);
        assertThat(history.runs()).extracting(History.Run::score).containsExactly(85.0, 0.0);
        assertThat(history.runs().getFirst().time()).isEqualTo("2026-12-31T03:31:37Z");
        assertThat(history.lastRatio(THREADS, "Speed")).contains(0.4481629430109559);
    }
}
