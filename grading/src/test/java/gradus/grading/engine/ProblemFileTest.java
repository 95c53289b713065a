package gradus.grading.engine;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import gradus.core.BadInputException;
import gradus.grading.course.CourseFolder;
import gradus.grading.course.ShippedAssignment;
import gradus.grading.platform.Packager;
import gradus.grading.platform.Platform;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.zip.ZipEntry;
import java.util.zip.ZipFile;
import java.util.zip.ZipOutputStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** What a problem file may say, and how its mistakes are reported. No submission runs here. */
class ProblemFileTest {
    private static final String CASES = Fixture.cases("Cases", "shapes = ['5']");

    @TempDir
    Path folder;

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            2 * in[i];         | 2 * in[i]                                                | 7 | ';' expected
            2 * in[i]          | 2 * inn[i]                                               | 7 | cannot find symbol
            class Problem      | class Other                                              | 1 | a class of its own name
            i < in.length      | i <= in.length                                           | 7 | twice threw ArrayIndexOutOfBoundsException
            2 * in[i];         | 2 * in[i]; System.exit(0);                               | 7 | java.lang.System.exit, which is more than
            static long work   | static int work                                          | 9 | needs the method static long work(int n)
            return n;          | return -n;                                               | 9 | Multiply in long
            new int[n]}        | new long[n]}                                             | 3 | Value 2 of inputs is long[], but the parameter out
            , new int[n]}      | }                                                        | 3 | must return 2 values
            random.ints(n, 1, 10) | new Random().ints(n)                                  | 3 | different values for one seed
            2 * in[i];         | new Random().nextInt();                                  | 6 | different answers to one input
            static void twice  | void twice                                               | 6 | must be static
            int[] out)         | int[] out, String s)                                     | 6 | only primitives and flat arrays
            static long work   | static int one() { return 1; } static long work          | 9 | could be twice or one
            static long work   | static String[] PATTERN = {"a"}; static long work        | 9 | reads PATTERNS, not PATTERN
            static long work   | static String[] PATTERNS = {"a b"}; static long work     | 9 | letters, digits and hyphens
            static long work   | static String[] SPLIT = {"inn"}; static long work        | 9 | no array parameter inn
            static long work   | static String TOLERANCE = "1"; static long work          | 9 | static final double TOLERANCE
            static long work   | static int x = 1 / new int[0].length; static long work   | 9 | ArithmeticException
            static long work   | static String compare(Object[] a, Object[] b, Object[] c) { return "no"; } static long work | 9 | refuses the reference's own answer
            """)
    void aMistakeIsTheStaffsAndHasItsLine(String right, String wrong, int line, String words) {
        assertThatThrownBy(() -> ProblemFixture.onThreads(folder, ProblemFixture.edited(right, wrong), CASES))
                .isInstanceOf(BadInputException.class)
                .hasMessageContainingAll("The staff's Problem.java, line " + line + ": ", words);
    }

    @Test
    @Tag("slow")
    void anEndlessLoopIsStoppedAtItsLine() {
        assertThatThrownBy(() -> ProblemFixture.onThreads(folder, ProblemFixture.edited("i++", "i += 0"), CASES))
                .hasMessageContainingAll("The staff's Problem.java, line 7: ", "an endless loop");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            threads | shapes = ['3x4']      | line 12: '3x4' is not a size of Problem.java. Give n, from 1 on
            threads | shapes = ['0']        | is not a size
            threads | shapes = ['3:sorted'] | There is no pattern 'sorted'
            cuda    | suites = ['threads']  | Choose from sizes.
            java    | shapes = ['3']        | Choose from threads, cuda, mpi.
            """)
    void theAssignmentFileIsHeldToTheProblem(String target, String cases, String words) {
        assertThatThrownBy(() -> ProblemFixture.assignment(
                        folder,
                        ProblemFixture.DOUBLING,
                        "interface = '" + target + "'\nentry = 'Mine'\n" + Fixture.cases("Cases", cases)))
                .isInstanceOf(BadInputException.class)
                .hasMessageContaining(words);
    }

    @Test
    void aFileAsEditorsSaveItIsTheSameProblem() throws IOException {
        String expected = ProblemFixture.onThreads(folder, ProblemFixture.DOUBLING, CASES)
                .problem()
                .describeShape("5");
        String windows = "\uFEFFpackage staff; // Größe\r\n" + ProblemFixture.DOUBLING.replace("\n", "\r\n");

        for (var encoding : List.of(UTF_8, StandardCharsets.UTF_16LE)) {
            Files.write(folder.resolve("Problem.java"), windows.getBytes(encoding));
            assertThat(AssignmentFile.read(folder).problem().describeShape("5"))
                    .isEqualTo(expected)
                    .isEqualTo("n = 5");
        }
        Files.delete(folder.resolve("Problem.java"));
        assertThatThrownBy(() -> AssignmentFile.read(folder))
                .hasMessageContainingAll("line 3", "It is the staff's file");
    }

    @Test
    void anEditOfTheProblemOrOfATimedSolutionOutdatesGrades() {
        String speed = CASES + Fixture.speed(1, 2).replace("reordered", "solution");
        ProblemFixture.submission(folder.resolve("solution"), ProblemFixture.HONEST);
        String untimed = Scoring.runDigest(ProblemFixture.onThreads(folder, ProblemFixture.DOUBLING, CASES));
        String timed = Scoring.runDigest(ProblemFixture.onThreads(folder, ProblemFixture.DOUBLING, speed));

        ProblemFixture.submission(folder.resolve("solution"), ProblemFixture.HONEST + " // Faster.");

        assertThat(Scoring.runDigest(AssignmentFile.read(folder))).isNotEqualTo(timed);
        assertThat(Scoring.runDigest(ProblemFixture.onThreads(folder, ProblemFixture.DOUBLING, CASES)))
                .isEqualTo(untimed);
        assertThat(Scoring.runDigest(ProblemFixture.onThreads(folder, ProblemFixture.edited("2 *", "3 *"), CASES)))
                .isNotEqualTo(untimed);
    }

    @Test
    void theStarterFollowsAnEditOfTheProblem() throws IOException {
        CourseFolder course = CourseFolder.create(ShippedAssignment.named("blank"), folder);
        Fixture.write(folder, "Problem.java", ProblemFixture.DOUBLING);

        assertThat(course.staleness()).isPresent();
        assertThat(course.refresh()).contains(folder.resolve("starter/Problem.java"));
        assertThat(folder.resolve("starter/Problem.java")).content().startsWith(ProblemFixture.DOUBLING);

        String text = Files.readString(course.file());
        Fixture.write(folder, "Renamed.java", ProblemFixture.edited("Problem", "Renamed"));
        Files.writeString(course.file(), text.replace("Problem.java", "Renamed.java"));
        assertThat(course.refresh()).contains(folder.resolve("starter/Renamed.java"));
        assertThat(folder.resolve("starter/Problem.java")).doesNotExist();

        Files.writeString(course.file(), text.replace("Problem.java", "Submission.java"));
        assertThatThrownBy(course::refresh).hasMessageContaining("Students write a file of this name too");
    }

    @Test
    void onlyTheStaffsPackagesHoldATimedSolution() throws IOException {
        CourseFolder.create(ShippedAssignment.named("histogram"), folder);
        Path jar = folder.resolve("any.jar");
        new ZipOutputStream(Files.newOutputStream(jar)).close();
        Packager packager = new Packager(folder, jar, null);

        try (ZipFile zip = new ZipFile(packager.write(Platform.GRADESCOPE, folder.resolve("g"))
                .files()
                .getFirst()
                .toFile())) {
            assertThat(zip.stream().map(ZipEntry::getName))
                    .contains("assignment/HistogramProblem.java", "assignment/solution/src/main/cuda/histogram.cu")
                    .noneMatch(name -> name.contains("wrong"));
        }
        assertThat(packager.write(Platform.ACTIONS, folder.resolve("a")).files())
                .extracting(file -> file.getFileName().toString())
                .containsExactlyInAnyOrder("gradus.yml", "gradus.jar", "assignment.toml", "HistogramProblem.java");

        Files.move(folder.resolve("solution"), folder.resolve("elsewhere"));
        assertThatThrownBy(() -> packager.write(Platform.AUTOLAB, folder.resolve("l")))
                .hasMessageContaining("has no folder solution");
    }
}
