package gradus.grading.engine;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeFalse;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import gradus.core.Settings;
import gradus.gpu.Gpu;
import gradus.gpu.KernelCompiler;
import gradus.gpu.KernelSource;
import gradus.grading.assignment.Assignment;
import gradus.grading.course.CourseFolder;
import gradus.grading.course.ShippedAssignment;
import gradus.grading.course.SolutionCheck;
import gradus.harness.Progress;
import gradus.harness.results.Result;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class CudaJudgeTest {
    private static final ShippedAssignment SHIPPED = ShippedAssignment.named("matmul-cuda");

    @TempDir
    Path folder;

    /** CI has installed it, so there its absence fails. */
    private static void assumeCompiler() {
        assumeTrue(
                KernelCompiler.findForSimulator().isPresent() || "true".equals(System.getenv("CI")),
                "no CUDA compiler");
    }

    @Test
    @Tag("slow")
    void theShippedKernelsAreProvenWithOrWithoutAGpu() {
        assumeCompiler();
        CourseFolder course = CourseFolder.create(SHIPPED, folder);
        Assignment assignment = EditedSolutions.assignment(
                SHIPPED, Fixture.cases("Cases", "suites = ['shapes', 'accuracy', 'minima', 'special']"));

        SolutionCheck check = SolutionCheck.of(course, assignment, Fixture.STAFF, _ -> {});

        assertThat(check.verdict()).isEqualTo(SolutionCheck.Verdict.PROVEN);
        String where = hasGpu()
                ? "Judged on the GPU, and the small cases on the simulated GPU"
                : "Judged on the simulated GPU";
        assertThat(check.solution().items().getFirst().reason()).contains(where);
        assertThat(check.starter().items().getFirst().reason()).contains(where);
    }

    /** Each step of the handout earns its item. Only the speed needs a GPU. */
    @ParameterizedTest
    @CsvSource({"naive, 0, 0, 0", "coalesced, 10, 0, 0", "shared, 10, 10, 0", "registers, 10, 10, 10"})
    @Tag("slow")
    void countsScoreEachStep(String rung, double coalescing, double tiles, double registers) {
        assumeCompiler();
        String text = SHIPPED.assignmentText();
        String items = text.substring(text.indexOf("[[rubric]]\nname = \"Coalescing\""));
        Assignment assignment =
                EditedSolutions.assignment(SHIPPED, Fixture.cases("Cases", "shapes = ['5']") + "\n" + items);
        Fixture.write(
                folder,
                "matmul.cu",
                KernelSource.load(rung + ".cu")
                        .text()
                        .replace(rung + "_tiling", "matmul_tiling")
                        .replace(rung + "(Product", "matmul(Product"));

        List<Grade.Item> graded =
                Fixture.grade(Fixture.STUDENT, assignment, folder).items();

        assertThat(graded.subList(1, 4)).extracting(Grade.Item::earned).containsExactly(coalescing, tiles, registers);
        if (registers == 0) {
            assertThat(Fixture.text(graded.get(3))).containsPattern("of them come from matmul.cu:\\d+");
        }
        assertThat(hasGpu() || graded.getLast().reason().contains("speed needs a real GPU"))
                .isTrue();
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            k0 < p.k; | k0 + BK <= p.k; | a dropped k tail
            Corner tile = | p.c[p.m * p.n] = 0; Corner tile = | out of bounds at matmul.cu:30: thread 0 of block 0 writes
            k0 += BK | k0 += BK * (p.k / 99999) | An endless loop at matmul.cu:34
            matmul(Product | mine(Product | no kernel that the grader can launch
            {BM, BN, THREADS} | {BM, BN, 512} | this kernel takes 1 to 256
            """)
    @Tag("slow")
    void aFaultyKernelIsExplainedWithoutAGpu(String right, String wrong, String told) {
        assumeCompiler();
        assumeFalse(hasGpu(), "this machine has a GPU");
        assertThat(EditedSolutions.failure(SHIPPED, "shapes", folder, right, wrong))
                .contains(told);
    }

    @Test
    void aMissingBarrierFails() {
        assumeCompiler();
        assertRaceIsFound();
    }

    @Test
    @Tag("gpu")
    void aMissingBarrierFailsOnAGpuToo() {
        assumeTrue(hasGpu(), "this machine has no GPU");
        assertRaceIsFound();
    }

    @Test
    @Tag("gpu")
    void aStudentsReportTimesAKernelOnlyOnARealGpu() {
        assumeCompiler();
        Assignment assignment = EditedSolutions.assignment(
                SHIPPED,
                "[limits]\ntiming_seconds = 0.1\n" + Fixture.cases("Cases", "shapes = ['9']")
                        + Fixture.speed(0.001, 0.002).replace("reordered", "cuda-coalesced"));
        Path solution = EditedSolutions.solution(SHIPPED, folder);
        Grade grade = Fixture.grade(Fixture.STUDENT, assignment, solution);

        List<Result> rows = new SpeedupSurvey(Fixture.STUDENT, assignment, solution)
                .run(new SurveyPlan(assignment, List.of(), List.of()), grade, new Progress() {
                    @Override
                    public void expect(int steps) {}

                    @Override
                    public void begin(String step) {}
                });

        assertThat(rows)
                .extracting(row -> row.variant() + " " + row.status())
                .isEqualTo(hasGpu() ? List.of("yours ok", "Gradus's cuda-coalesced ok") : List.of("yours skipped"));
    }

    private void assertRaceIsFound() {
        assertThat(EditedSolutions.failure(SHIPPED, "shapes", folder, "__syncthreads(); // Nobody overwrites", "//"))
                .contains("A race between warps at matmul.cu:", "__syncthreads() is missing");
    }

    @Test
    @Tag("slow")
    void anInstructionThatTheSimulatorLacksCostsNoPoints() {
        assumeCompiler();
        assumeFalse(hasGpu(), "this machine has a GPU");
        Path edited = EditedSolutions.solution(
                SHIPPED, folder, "Corner tile =", "asm volatile(\"pmevent 1;\"); Corner tile =");
        Assignment assignment = EditedSolutions.assignment(SHIPPED, Fixture.cases("Cases", "shapes = ['5']"));

        Grade.Item item =
                Fixture.grade(Fixture.STUDENT, assignment, edited).items().getFirst();

        assertThat(item.outcome()).isEqualTo(Grade.Outcome.WITHHELD);
        assertThat(item.reason()).contains("lacks the instruction pmevent, at matmul.cu:30");
    }

    private static boolean hasGpu() {
        return Gpu.hardwareObstacle(Settings.defaults()).isEmpty();
    }

    @Test
    @Tag("slow")
    void aKernelMayIncludeTheUsualHeadersOfC() {
        assumeCompiler();
        Path edited = EditedSolutions.solution(SHIPPED, folder, "#include \"product.cuh\"", """
                #include <cuda_runtime.h>
                #include <cstdint>
                #include <float.h>
                #include "product.cuh"
                static_assert(FLT_MAX < INFINITY && sizeof(std::uint64_t) == 8 && uint32_t(-1) == UINT32_MAX);""");
        Assignment assignment = EditedSolutions.assignment(SHIPPED, Fixture.cases("Cases", "shapes = ['5']"));

        Grade.Item item =
                Fixture.grade(Fixture.STUDENT, assignment, edited).items().getFirst();

        assertThat(item.outcome()).as(item.reason()).isEqualTo(Grade.Outcome.PASSED);
    }

    @Test
    void aCompileErrorNamesItsLine() {
        assumeCompiler();
        assertThat(EditedSolutions.failure(SHIPPED, "shapes", folder, "unsigned top =", "unsigned tip ="))
                .contains("It does not compile.")
                .containsPattern("matmul.cu\\(\\d+\\): error: identifier \"top\"");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            k0 < p.k; | k0 + BK <= p.k; | a dropped k tail
            Corner tile = | p.c[p.m * p.n] = 0; Corner tile = | It wrote past the end of C
            Corner tile = | p.c[1ull << 40] = 0; Corner tile = | CUDA_ERROR_ILLEGAL_ADDRESS
            matmul(Product | mine(Product | no kernel that the grader can launch
            """)
    @Tag("gpu")
    void aFaultyKernelIsExplained(String right, String wrong, String told) {
        Gpu.obstacle(Settings.defaults()).ifPresent(reason -> assumeTrue(false, reason));
        assertThat(EditedSolutions.failure(SHIPPED, "shapes", folder, right, wrong))
                .contains(told);
    }
}
