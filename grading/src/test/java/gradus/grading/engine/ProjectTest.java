package gradus.grading.engine;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import gradus.core.Settings;
import gradus.gpu.Gpu;
import gradus.grading.assignment.Assignment;
import gradus.grading.assignment.RubricItem;
import gradus.grading.course.CourseFolder;
import gradus.grading.course.ShippedAssignment;
import gradus.grading.engine.Grade.Item;
import gradus.grading.engine.Grade.Outcome;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ProjectTest {
    private static final ShippedAssignment SHIPPED = ShippedAssignment.named("matmul-project");
    private static final Assignment WHOLE = AssignmentFile.parse(SHIPPED.id(), SHIPPED.assignmentText());

    @TempDir
    Path folder;

    /** One small case for each part, and the report. */
    private static Assignment quick() {
        String text = SHIPPED.assignmentText();
        StringBuilder file = new StringBuilder(text.substring(0, text.indexOf("[[rubric]]")));
        WHOLE.parts()
                .forEach(part ->
                        file.append(Fixture.cases("Cases", "shapes = ['9x7x5']\npart = '" + part.name() + "'")));
        return AssignmentFile.parse(SHIPPED.id(), file + text.substring(text.lastIndexOf("[[rubric]]")));
    }

    private static void assumeTools() {
        assumeTrue(
                WHOLE.parts().stream()
                                .allMatch(part -> part.language().obstacle().isEmpty())
                        || "true".equals(System.getenv("CI")),
                "no CUDA compiler, or no MPJ Express");
    }

    @Test
    void studentsGetNoSolution() {
        Map<String, String> files = SHIPPED.files();
        List<String> written = files.keySet().stream()
                .filter(path -> path.startsWith("starter/") && SHIPPED.written().contains(path.replaceAll(".*/", "")))
                .toList();

        assertThat(written).hasSameSizeAs(SHIPPED.written()).allSatisfy(path -> {
            assertThat(files.get(path)).contains("TODO");
            assertThat(files.get(path.replace("starter/", "solution/"))).doesNotContain("TODO", "class Matmul");
        });
        assertThat(files.keySet())
                .filteredOn(path -> path.startsWith("starter/"))
                .allSatisfy(path ->
                        assertThat(files.get(path)).doesNotContain(".fma(b0", "compareAndSet(old", "world.Bcast("));
    }

    @Test
    void theStarterBuildsWithoutMpj() throws IOException {
        Path starter = CourseFolder.create(SHIPPED, folder).starter();
        assertThat(starter.resolve("pom.xml")).content().contains("<exclude>**/Mpi*.java</exclude>");
        for (String name : List.of("MpiMatmul.java", "MpiMain.java")) {
            Files.delete(starter.resolve("src/main/java/assignment/" + name));
        }

        ShippedAssignmentsTest.assertCompilesAlone(starter);
    }

    @Test
    @Tag("slow")
    void aMissingOrBrokenPartCostsOnlyItsOwnPoints() throws IOException {
        assumeTools();
        Path solution = EditedSolutions.solution(
                SHIPPED, folder, "offered.fork();", "offered.fork( /*", "__syncthreads();", "syncthreads();");
        Files.delete(solution.resolve("solution/src/main/java/assignment/SequentialMatmul.java"));

        List<Item> items = Fixture.grade(Fixture.STAFF, quick(), solution).items();

        assertThat(items).extracting(Item::earned).containsExactly(0.0, 10.0, 10.0, 0.0, 0.0, 10.0, 10.0, 0.0);
        assertThat(items.getFirst().reason()).isEqualTo("The submission has no SequentialMatmul.java.");
        assertThat(Fixture.text(items.get(3))).contains("ForkJoinMatmul.java:");
        assertThat(Fixture.text(items.get(4))).contains("matmul.cu", "syncthreads");
        assertThat(items.getLast().outcome()).isEqualTo(Outcome.UNMARKED);
    }

    @Test
    @Tag("slow")
    void gpusThatTakeTurnsEarnNothingForSharing() {
        assumeTools();
        Item together = twoGpus().getLast();
        Item inTurn = twoGpus("k, top * n);", "k, top * n); gpu.minima();").getLast();

        assertThat(together.outcome()).isEqualTo(Outcome.PASSED);
        assertThat(inTurn.earned()).isZero();
        assertThat(Fixture.text(inTurn)).contains("a speedup of 1.00", "they took turns");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            gpus[id].download( | gpus[0].download(          | The download on GPU 0 is given a buffer of GPU 1
            rows, n, k, top    | rows + 1, n, k, top        | The kernel's a needs 25 floats, but its buffer has 20
            """)
    @Tag("slow")
    void aWrongCallOfADeviceIsShownWithItsLine(String right, String wrong, String told) {
        assumeTools();

        assertThat(Fixture.text(twoGpus(right, wrong).getFirst())).contains(told, "at MultiGpuMatmul.java:");
    }

    private List<Item> twoGpus(String... edits) {
        Assignment assignment = AssignmentFile.parse("test.toml", """
                format = 1
                name = "test"
                workload = "matmul"
                interface = "gpus-matmul"
                entry = "MultiGpuMatmul"
                threads = 2
                allow = ["vector"]
                rubric = [
                  { name = "Cases", points = 1, check = "cases", shapes = ["9x7x5"] },
                  { name = "Both", points = 1, check = "sharing", shape = "16", ranks = 2, zero = 1, full = 1.8 },
                ]
                """);
        Path solution = EditedSolutions.solution(SHIPPED, folder, edits);
        return Fixture.grade(Fixture.STAFF, assignment, solution.resolve("solution/src/main/java"))
                .items();
    }

    /** The speed is only printed, since no test has a speed target. */
    @Test
    @Tag("gpu")
    void bothCudaPartsPassOnAGpu() {
        Gpu.hardwareObstacle(Settings.defaults()).ifPresent(reason -> assumeTrue(false, reason));
        List<RubricItem> items = Stream.of("cuda", "gpus")
                .flatMap(part -> WHOLE.part(part).rubric().stream())
                .toList();

        Grade grade =
                Fixture.grade(Fixture.STUDENT, WHOLE.withRubric(items), EditedSolutions.solution(SHIPPED, folder));

        for (Item item : grade.items()) {
            System.out.println(item.name() + ": " + item.outcome() + ". "
                    + Fixture.text(item).strip());
        }
        assertThat(grade.items()).allSatisfy(item -> {
            assertThat(item.reason()).doesNotContain("has no real one");
            assertThat(item.outcome() == Outcome.PASSED || item.timing() != null)
                    .as(item.name())
                    .isTrue();
        });
    }
}
