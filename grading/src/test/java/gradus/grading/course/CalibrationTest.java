package gradus.grading.course;

import static org.assertj.core.api.Assertions.assertThat;

import gradus.grading.assignment.Assignment;
import gradus.grading.engine.AssignmentFile;
import gradus.grading.engine.Grade;
import gradus.grading.engine.Grade.Item;
import gradus.grading.engine.Grade.Outcome;
import gradus.grading.engine.Grade.Timing;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class CalibrationTest {
    @TempDir
    Path root;

    @ParameterizedTest
    @CsvSource({"WITHHELD, PASSED, false", "PASSED, WITHHELD, false", "PASSED, PARTIAL, false", "PASSED, PASSED, true"})
    void theFileChangesOnlyIfBothTimingsCount(Outcome first, Outcome second, boolean written) throws IOException {
        CourseFolder folder = CourseFolder.create(ShippedAssignment.named("matmul-blocking"), root);
        String before = Files.readString(folder.file());

        Optional<SolutionCheck> again =
                check(AssignmentFile.read(root), first).calibrate(folder, calibrated -> check(calibrated, second));

        assertThat(again.isPresent()).isEqualTo(written);
        assertThat(folder.file())
                .hasContent(
                        written
                                ? before.replace("zero = 0.3", "zero = 0.45").replace("full = 1.05", "full = 1.6")
                                : before);
    }

    private static SolutionCheck check(Assignment assignment, Outcome speed) {
        List<Item> items = assignment.rubric().stream()
                .map(item -> new Item(
                        item.name(), 0, item.points(), speed, "", List.of(), new Timing(2, 1, 2, "", 9), null, null))
                .toList();
        Grade grade = new Grade(items, null, List.of());
        return new SolutionCheck(assignment, grade, grade, List.of());
    }
}
