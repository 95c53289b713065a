package gradus.grading.engine;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import gradus.core.Settings;
import gradus.gpu.Gpu;
import gradus.gpu.KernelCompiler;
import gradus.grading.assignment.Assignment;
import gradus.grading.assignment.RubricItem;
import gradus.grading.course.CourseFolder;
import gradus.grading.course.ShippedAssignment;
import gradus.grading.course.SolutionCheck;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import javax.imageio.ImageIO;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The shipped assignments that consist of a problem file, with their known-wrong solutions. */
class ProblemAssignmentsTest {
    @TempDir
    Path root;

    private static boolean hasGpu() {
        return Gpu.obstacle(Settings.defaults()).isEmpty();
    }

    private static Assignment untimed(Assignment whole) {
        return whole.withRubric(whole.rubric().stream()
                .filter(item -> !(item instanceof RubricItem.Speed))
                .toList());
    }

    @ParameterizedTest
    @ValueSource(strings = {"scan", "stencil", "histogram"})
    @Tag("slow")
    void onlyTheSolutionEarnsEverything(String name) throws IOException {
        assumeTrue(
                !name.equals("histogram")
                        || KernelCompiler.findForSimulator().isPresent()
                        || "true".equals(System.getenv("CI")),
                "no CUDA compiler");
        CourseFolder folder = CourseFolder.create(ShippedAssignment.named(name), root);
        Assignment assignment = untimed(AssignmentFile.read(root));

        SolutionCheck check = SolutionCheck.of(folder, assignment, Fixture.STAFF, _ -> {});

        assertThat(check.problems()).isEmpty();
        assertThat(check.verdict()).isEqualTo(SolutionCheck.Verdict.PROVEN);
        assertThat(check.solution().score()).isEqualTo(assignment.maxScore()).isGreaterThanOrEqualTo(80);
        assertThat(check.wrong())
                .hasSizeGreaterThanOrEqualTo(4)
                .allMatch(wrong -> wrong.expected() != null && wrong.isCaught());
        ShippedAssignmentsTest.assertCompilesAlone(folder.starter());
    }

    @ParameterizedTest
    @ValueSource(strings = {"scan", "stencil", "histogram", "blank"})
    void studentsGetTheProblemAndNothingOfAnySolution(String name) {
        ShippedAssignment shipped = ShippedAssignment.named(name);
        Map<String, String> files = shipped.files();

        assertThat(shipped.assignment().publicFiles())
                .isNotEmpty()
                .allSatisfy(
                        (file, text) -> assertThat(files.get("starter/" + file)).startsWith(text));
        List<String> wrongNames = shipped.wrong().stream()
                .map(path -> "wrong/" + path.split("/", -1)[0])
                .toList();
        files.forEach((path, text) -> {
            if (path.startsWith("starter/")) {
                assertThat(text).as(path).doesNotContain("Loses:").doesNotContain(wrongNames);
                shipped.written().forEach(file -> assertThat(text).isNotEqualTo(shipped.writtenFile("solution", file)));
            }
        });
    }

    /** On no more of the JDK than the bundle has. */
    @Test
    @Tag("slow")
    void theStencilDrawsThePictureOfItsHandout() throws IOException, InterruptedException {
        Path sources = CourseFolder.create(ShippedAssignment.named("stencil"), root)
                .solution()
                .resolve("src/main/java");
        String java = Path.of(System.getProperty("java.home"), "bin", "java").toString();

        Process main = new ProcessBuilder(
                        java,
                        "--limit-modules",
                        "jdk.compiler",
                        sources.resolve("assignment/Main.java").toString())
                .directory(root.toFile())
                .redirectErrorStream(true)
                .start();
        String printed = new String(main.getInputStream().readAllBytes(), UTF_8);

        assertThat(main.waitFor()).as(printed).isZero();
        assertThat(root.resolve("starter/README.md"))
                .content()
                .contains(printed.lines()
                        .filter(line -> line.contains("::"))
                        .map(String::strip)
                        .toList());
        assertThat(printed).contains("@@@");
        assertThat(ImageIO.read(root.resolve("heat.png").toFile()).getRGB(0, 0)).isEqualTo(0xff000000);
    }

    @Test
    void aPrefixSumFitsInFortyLines() {
        assertThat(ShippedAssignment.named("scan")
                        .text("ScanProblem.java")
                        .lines()
                        .count())
                .isLessThanOrEqualTo(40);
    }

    /** The ratios are printed and not asserted, since they are what the speed item's thresholds are set from. */
    @Test
    @Tag("gpu")
    void theHistogramIsJudgedAndTimedOnAGpu() {
        assumeTrue(hasGpu(), "this machine has no GPU");
        CourseFolder folder = CourseFolder.create(ShippedAssignment.named("histogram"), root);
        Assignment assignment = AssignmentFile.parse(
                folder.file().toString(),
                ShippedAssignment.named("histogram")
                        .assignmentText()
                        .replace("[limits]", "[limits]\ntiming_seconds = 1.5"));

        for (Path kernel : List.of(folder.solution(), root.resolve("wrong/contended"))) {
            List<Grade.Item> items =
                    Fixture.grade(Fixture.STUDENT, assignment, kernel).items();
            System.out.println("histogram, " + kernel.getFileName() + ": " + Fixture.text(items.getLast()) + " "
                    + items.getLast().timing());

            assertThat(items.getFirst().outcome()).as(items.getFirst().reason()).isEqualTo(Grade.Outcome.PASSED);
            assertThat(items.getFirst().reason()).contains("Judged on the GPU");
            assertThat(items.get(2).earned()).isEqualTo(kernel.equals(folder.solution()) ? 35 : 0);
            assertThat(items.getLast().timing()).isNotNull();
        }
        Grade.Item racy = Fixture.grade(Fixture.STUDENT, untimed(assignment), root.resolve("wrong/no-barrier"))
                .items()
                .getFirst();
        assertThat(racy.outcome()).isEqualTo(Grade.Outcome.FAILED);
    }
}
