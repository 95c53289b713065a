package gradus.grading.engine;

import static org.assertj.core.api.Assertions.assertThat;

import gradus.grading.course.CourseFolder;
import gradus.grading.course.Lesson;
import gradus.grading.course.SolutionCheck;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import javax.tools.ToolProvider;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** The Java assignments as they are shipped, but for their speed items. {@link CudaJudgeTest} has the other. */
class LessonsTest {
    @TempDir
    Path root;

    @ParameterizedTest
    @EnumSource(mode = EnumSource.Mode.EXCLUDE, names = "MATMUL_CUDA")
    void theSolutionEarnsEverythingAndTheStarterNothing(Lesson lesson) throws IOException {
        CourseFolder folder = CourseFolder.create(lesson, root);
        String text = lesson.assignmentText();
        Assignment untimed = AssignmentFile.parse(lesson.id(), text.substring(0, text.lastIndexOf("[[rubric]]")));

        SolutionCheck rehearsal = SolutionCheck.of(folder, untimed, Fixture.STAFF, _ -> {});

        assertThat(rehearsal.verdict()).as("%s", rehearsal).isEqualTo(SolutionCheck.Verdict.PROVEN);
        assertThat(rehearsal.solution().score()).isEqualTo(untimed.maxScore());
        assertThat(rehearsal.starter().score()).isZero();
        assertCompilesAlone(folder.starter());
    }

    @ParameterizedTest
    @EnumSource
    void noSpeedScaleIsSoSteepThatNoiseDecidesIt(Lesson lesson) {
        Assignment assignment = AssignmentFile.parse(lesson.id(), lesson.assignmentText());
        RubricItem.Speed speed = (RubricItem.Speed) assignment.rubric().getLast();

        assertThat(assignment.maxScore()).isEqualTo(100);
        assertThat(speed.pointsAt(speed.zero() * 1.12)).isLessThan(5);
        assertThat(speed.isSteep(100)).isFalse();
        assertThat(speed.isSteep(speed.points())).as("with no other points").isTrue();
    }

    /** With nothing of Gradus on the class path, and without a warning. */
    private void assertCompilesAlone(Path project) throws IOException {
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
