package gradus.grading.engine;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import gradus.core.Settings;
import gradus.gpu.Gpu;
import gradus.gpu.Nvrtc;
import gradus.grading.assignment.Assignment;
import gradus.grading.course.CourseFolder;
import gradus.grading.course.ShippedAssignment;
import gradus.grading.course.SolutionCheck;
import java.nio.file.Path;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class CudaJudgeTest {
    @TempDir
    Path folder;

    /** CI has installed it, so there its absence fails. */
    private static void assumeCompiler() {
        assumeTrue(Nvrtc.find().isPresent() || "true".equals(System.getenv("CI")), Nvrtc::missing);
    }

    @Test
    void theShippedKernelsCompileAndOnlyAGpuProvesThem() {
        assumeCompiler();
        CourseFolder course = CourseFolder.create(ShippedAssignment.named("matmul-cuda"), folder);
        Assignment assignment = EditedSolutions.assignment(
                ShippedAssignment.named("matmul-cuda"),
                Fixture.cases("Cases", "suites = ['shapes', 'accuracy', 'minima', 'special']"));

        SolutionCheck check = SolutionCheck.of(course, assignment, Fixture.STAFF, _ -> {});

        if (Gpu.obstacle(Settings.defaults()).isEmpty()) {
            assertThat(check.verdict()).isEqualTo(SolutionCheck.Verdict.PROVEN);
        } else {
            assertThat(check.verdict()).isEqualTo(SolutionCheck.Verdict.UNPROVEN);
            assertThat(check.solution().items().getFirst().reason())
                    .contains(Gpu.obstacle(Settings.defaults()).orElseThrow(), "The kernel compiles.");
            assertThat(check.starter().items().getFirst().reason()).contains("The kernel compiles.");
        }
    }

    @Test
    void aCompileErrorNamesItsLine() {
        assumeCompiler();
        assertThat(EditedSolutions.failure(
                        ShippedAssignment.named("matmul-cuda"), "shapes", folder, "unsigned top =", "unsigned tip ="))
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
        assertThat(EditedSolutions.failure(ShippedAssignment.named("matmul-cuda"), "shapes", folder, right, wrong))
                .contains(told);
    }
}
