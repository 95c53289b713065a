package gradus.grading.engine;

import static org.assertj.core.api.Assertions.assertThat;

import gradus.grading.assignment.Assignment;
import gradus.grading.assignment.RubricItem;
import gradus.grading.course.CourseFolder;
import gradus.grading.course.ShippedAssignment;
import gradus.grading.course.SolutionCheck;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import javax.tools.ToolProvider;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** The Java assignments as they are shipped, but for their speed items. Those that need CUDA or MPJ, or have a problem file, have tests of their own. */
class ShippedAssignmentsTest {
    @TempDir
    Path root;

    static Stream<ShippedAssignment> inJava() {
        return ShippedAssignment.all().stream()
                .filter(each -> each.written().getFirst().endsWith(".java")
                        && each.profiles().isEmpty()
                        && each.wrong().isEmpty());
    }

    @ParameterizedTest
    @MethodSource("inJava")
    @Tag("slow")
    void theSolutionEarnsEverythingAndTheStarterNothing(ShippedAssignment shipped) throws IOException {
        CourseFolder folder = CourseFolder.create(shipped, root);
        String text = shipped.assignmentText();
        Assignment untimed = AssignmentFile.parse(shipped.id(), text.substring(0, text.lastIndexOf("[[rubric]]")));

        SolutionCheck check = SolutionCheck.of(folder, untimed, Fixture.STAFF, _ -> {});

        assertThat(check.verdict()).as("%s", check).isEqualTo(SolutionCheck.Verdict.PROVEN);
        assertThat(check.solution().score()).isEqualTo(untimed.maxScore());
        assertThat(check.starter().score()).isZero();
        assertCompilesAlone(folder.starter());
    }

    @ParameterizedTest
    @MethodSource("gradus.grading.course.ShippedAssignment#all")
    void noSpeedScaleIsSoSteepThatNoiseDecidesIt(ShippedAssignment shipped) {
        Assignment assignment = shipped.assignment();

        assertThat(assignment.maxScore()).isEqualTo(100);
        for (RubricItem item : assignment.rubric()) {
            if (item instanceof RubricItem.Speed speed) {
                assertThat(speed.pointsAt(speed.zero() * 1.12)).isLessThan(5);
                assertThat(speed.isSteep(100)).isFalse();
                assertThat(speed.isSteep(speed.points()))
                        .as("with no other points")
                        .isTrue();
            }
        }
    }

    /** With nothing of Gradus on the class path, and without a warning. */
    static void assertCompilesAlone(Path project) throws IOException {
        String classes = project.resolve("target").toString();
        List<String> arguments = new ArrayList<>(List.of("-d", classes, "-cp", classes, "-proc:none", "-Werror"));
        arguments.addAll(List.of("--add-modules=jdk.incubator.vector", "-Xlint:all,-incubating,-path"));
        try (Stream<Path> files = Files.walk(project)) {
            files.map(Path::toString).filter(name -> name.endsWith(".java")).forEach(arguments::add);
        }
        ByteArrayOutputStream said = new ByteArrayOutputStream();
        int status = ToolProvider.getSystemJavaCompiler().run(null, said, said, arguments.toArray(String[]::new));
        assertThat(status).as("%s", said).isZero();
    }
}
