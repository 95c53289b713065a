package gradus.grading.engine;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import gradus.core.Settings;
import gradus.gpu.Gpu;
import gradus.gpu.Nvrtc;
import gradus.grading.course.CourseFolder;
import gradus.grading.course.Lesson;
import gradus.grading.course.SolutionCheck;
import java.nio.file.Path;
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
        CourseFolder course = CourseFolder.create(Lesson.MATMUL_CUDA, folder);
        Assignment assignment = Lessons.assignment(
                Lesson.MATMUL_CUDA, Fixture.cases("Cases", "suites = ['shapes', 'accuracy', 'minima', 'special']"));

        SolutionCheck rehearsal = SolutionCheck.of(course, assignment, Fixture.STAFF, _ -> {});

        if (Gpu.obstacle(Settings.defaults()).isEmpty()) {
            assertThat(rehearsal.verdict()).isEqualTo(SolutionCheck.Verdict.PROVEN);
        } else {
            assertThat(rehearsal.verdict()).isEqualTo(SolutionCheck.Verdict.UNPROVEN);
            assertThat(rehearsal.solution().items().getFirst().reason())
                    .contains(Gpu.obstacle(Settings.defaults()).orElseThrow(), "The kernel compiles.");
            assertThat(rehearsal.starter().items().getFirst().reason()).contains("The kernel compiles.");
        }
    }

    @Test
    void aCompileErrorNamesItsLine() {
        assumeCompiler();
        assertThat(Lessons.failure(Lesson.MATMUL_CUDA, "shapes", folder, "unsigned top =", "unsigned tip ="))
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
    void aFaultyKernelIsExplained(String right, String wrong, String told) {
        Gpu.obstacle(Settings.defaults()).ifPresent(reason -> assumeTrue(false, reason));
        assertThat(Lessons.failure(Lesson.MATMUL_CUDA, "shapes", folder, right, wrong))
                .contains(told);
    }
}
