package gradus.grading.engine;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import gradus.core.Settings;
import gradus.gpu.Gpu;
import gradus.grading.assignment.Assignment;
import gradus.grading.assignment.RubricItem;
import gradus.grading.course.ShippedAssignment;
import gradus.grading.engine.Grade.Item;
import gradus.grading.engine.Grade.Outcome;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ProjectTest {
    private static final ShippedAssignment SHIPPED = ShippedAssignment.named("matmul-project");
    private static final Assignment WHOLE = AssignmentFile.parse(SHIPPED.id(), SHIPPED.assignmentText());

    @TempDir
    Path folder;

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
