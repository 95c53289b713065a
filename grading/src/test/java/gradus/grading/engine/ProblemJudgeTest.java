package gradus.grading.engine;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import gradus.gpu.KernelCompiler;
import gradus.grading.assignment.Assignment;
import gradus.grading.course.CourseFolder;
import gradus.grading.course.SolutionCheck;
import gradus.grading.engine.Grade.Item;
import gradus.grading.engine.Grade.Outcome;
import java.nio.file.Path;
import java.util.List;
import java.util.function.Function;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Submissions to problem files. */
@Tag("slow")
class ProblemJudgeTest {
    private static final String CASES = Fixture.cases("Cases", "suites = ['sizes']");

    @TempDir
    Path folder;

    private Grade grade(Assignment assignment, String members) {
        return Fixture.grade(Fixture.STUDENT, assignment, ProblemFixture.submission(folder.resolve("work"), members));
    }

    private Item first(Assignment assignment, String members) {
        return grade(assignment, members).items().getFirst();
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            return;                                                                           | nothing-written   | your out:       0
            for (int i = 0; i < n; i++) out[i] = in[i] *= 2;                                  | changed-input     | It gives in[0]
            for (int i = 0; i < (n < 40 ? n : n / 8 * 8); i++) out[i] = 2 * in[i];            | unwritten-tail    | The smallest failing case is 65, random.
            for (int i = 0; i < n / threads * threads; i++) out[i] = 2 * in[i];               | unwritten-tail    | Case 1, random, 2 threads.
            for (int i = 0; i <= n; i++) out[i] = 2 * in[i];                                  | out-of-bounds     | at Mine.java:1
            for (int i = 0; i < n; i++) out[i] = threads > 1 && i == 1 ? -1 : 2 * in[i];      | wrong-when-shared | out[1] = -1
            """)
    void aMistakeIsShrunkAndNamed(String body, String mistake, String words) {
        Assignment assignment = ProblemFixture.onThreads(folder, ProblemFixture.DOUBLING, CASES);

        Item item = first(
                assignment, "static void twice(int[] in, int[] out, int threads) { int n = in.length; " + body + " }");

        assertThat(item.mistake()).isEqualTo(mistake);
        assertThat(Fixture.text(item)).contains(words);
        String token = item.feedback().getLast().replaceFirst(".* ", "");
        assertThat(assignment.problem().replay(assignment, token).name())
                .contains(token.split(":", -1)[1] + ", random");
    }

    /** The arrays are copied after the clock has stopped, so this would otherwise be right, and very fast. */
    @Test
    void workThatIsLeftToAThreadIsSeen() {
        String rubric = Fixture.cases("Cases", "shapes = ['5000']")
                + "[[rubric]]\nname = 'Races'\npoints = 10\ncheck = 'races'\n";

        Item item = first(ProblemFixture.onThreads(folder, ProblemFixture.DOUBLING, rubric), """
                static void twice(int[] in, int[] out, int threads) {
                    Thread.ofPlatform().start(() -> java.util.Arrays.setAll(out, i -> 2 * in[i]));
                }""");

        assertThat(item.reason()).endsWith("Its answer was still changing after the call had returned.");
        assertThat(item.mistake()).isEqualTo("no-join");
    }

    @Test
    void everyPrimitiveTypeTravelsBothWaysAndBetweenRanks() {
        String method = """
                static boolean[] all(boolean z, byte b, char c, short s, int i, long l, float f, double d,
                        boolean[] zs, byte[] bs, char[] cs, short[] ss, long[] ls, float[] fs, double[] ds%s) {
                    for (int at = 0; at < zs.length; at++) {
                        zs[at] ^= z; bs[at] += b; cs[at] += c; ss[at] += s; ls[at] += l + i; fs[at] += f; ds[at] += d;
                    }
                    %s
                    return new boolean[] {z, false};
                }
                """;
        String problem = """
                class Problem {
                    static final String[] SPLIT = {"zs", "bs", "cs", "ss", "ls", "fs", "ds"};
                    static Object[] inputs(int n, String pattern, java.util.Random random) {
                        return new Object[] {true, (byte) -3, 'é', (short) 300, 7, 1L << 40, .5f, Double.NaN, new boolean[n],
                                new byte[n], new char[n], new short[n], new long[n], new float[n], new double[n]};
                    }
                    static long work(int n) { return n; }
                """ + method.formatted("", "") + "}";
        Assignment assignment = ProblemFixture.assignment(
                folder, problem, "interface = 'mpi'\nentry = 'Mine'\n" + Fixture.cases("Cases", "shapes = ['7']"));
        String last = ", gradus.course.Communicator world";

        assertThat(first(
                                assignment,
                                method.formatted(
                                        last,
                                        "if (world.rank() == 0) world.send(cs, 0, 1, 1); else world.receive(cs, 0, 1, 0);"))
                        .outcome())
                .isEqualTo(Outcome.PASSED);
        assertThat(first(assignment, method.formatted(last, "if (world.rank() == 1) zs[0] = false;"))
                        .reason())
                .contains("zs[3] = false, but that should be true");
    }

    @Test
    void aToleranceAcceptsRoundingAndNothingMore() {
        Assignment assignment = ProblemFixture.onThreads(folder, """
                class Problem {
                    static final double TOLERANCE = 1e-9;
                    static Object[] inputs(int n, String pattern, java.util.Random random) { return new Object[] {random.doubles(n).toArray()}; }
                    static double sum(double[] xs) { double sum = 0; for (double x : xs) sum += x; return sum; }
                    static long work(int n) { return n; }
                }""", Fixture.cases("Cases", "shapes = ['5000']"));
        String backwards =
                "static double sum(double[] xs) { %s sum = 0; for (int i = xs.length; i-- > 0; ) sum += xs[i]; return sum; }";

        assertThat(first(assignment, backwards.formatted("double")).outcome()).isEqualTo(Outcome.PASSED);
        assertThat(first(assignment, backwards.formatted("float")).reason()).contains("It returned", "to within");
    }

    @Test
    void theFilesOwnComparisonDecidesAndItsCrashIsNoGrade() {
        Assignment assignment = ProblemFixture.onThreads(folder, """
                class Problem {
                    static Object[] inputs(int n, String pattern, java.util.Random random) { return new Object[] {random.ints(n, 0, 2).toArray()}; }
                    static int least(int[] xs) { int at = 0; for (int i = 0; i < xs.length; i++) if (xs[i] < xs[at]) at = i; return at; }
                    static String compare(Object[] given, Object[] expected, Object[] actual) {
                        int[] xs = (int[]) given[0];
                        return xs[(int) actual[1]] == xs[(int) expected[1]] ? null : "that is no smallest value";
                    }
                    static long work(int n) { return n; }
                }""", Fixture.cases("Cases", "shapes = ['200']"));
        String last =
                "static int least(int[] xs) { int at = 0; for (int i = 0; i < xs.length; i++) if (xs[i] %s xs[at]) at = i; return at; }";

        assertThat(first(assignment, last.formatted("<=")).outcome()).isEqualTo(Outcome.PASSED);
        assertThat(first(assignment, last.formatted(">")).reason()).endsWith("That is no smallest value.");

        Grade unjudged = Fixture.STAFF.grade(
                assignment,
                ProblemFixture.submission(folder.resolve("work"), "static int least(int[] xs) { return -1; }"),
                _ -> {});
        assertThat(unjudged.fault()).startsWith("The staff's Problem.java, line 6: compare threw");
        assertThat(unjudged.withheld()).isEqualTo(unjudged.maxScore());
    }

    @Test
    void aProblemFileThatFailsOnAHiddenSizeDoesNotGiveItAway() {
        Assignment assignment = ProblemFixture.onThreads(
                folder,
                ProblemFixture.edited("out[i] = 2 * in[i];", "out[i] = 2 * in[i == 4320 ? i + 1 : i];"),
                Fixture.cases("Cases", "shapes = ['20']\nhidden_shapes = ['4321']"));
        Path work = ProblemFixture.submission(folder.resolve("work"), ProblemFixture.HONEST);

        Grade graded = Fixture.STAFF.grade(assignment, work, _ -> {});
        assertThat(graded.fault()).contains("on a hidden case", "gradus assignment check");
        assertThat(graded.toString()).doesNotContain("432");
        assertThat(Fixture.STUDENT.grade(assignment, work, _ -> {}).fault()).contains("line 7", "n = 4321");
    }

    @Test
    void aCheckOfUntimedPartsSideBySideGivesTheStaffsPoints() {
        Fixture.write(folder, "Other.java", ProblemFixture.DOUBLING.replace("class Problem", "class Other"));
        String item = "{part = '%s', name = 'Right', points = 1, check = 'cases', shapes = ['20']}";
        Assignment assignment = ProblemFixture.onThreads(
                folder,
                ProblemFixture.DOUBLING,
                "part = [{name = 'a'}, {name = 'b', problem = 'Other.java', entry = 'Idle'}]\nrubric = ["
                        + item.formatted("b") + ", " + item.formatted("a") + "]");
        Path work = ProblemFixture.submission(folder.resolve("work"), ProblemFixture.HONEST);
        Fixture.write(work, "Idle.java", "class Idle { static void twice(int[] in, int[] out) {} }");

        for (Grader grader : List.of(Fixture.STUDENT, Fixture.STAFF)) {
            assertThat(Fixture.grade(grader, assignment, work).items())
                    .extracting(each -> each.name() + " " + each.outcome())
                    .containsExactly("b: Right FAILED", "a: Right PASSED");
        }
    }

    /** The file states a hundredth of the real work, nearly all of which lies in the last elements. */
    @Test
    void unevenWorkIsMeasuredOnTheReference() {
        String step = "for (int k = 0; k < i * i / 3000; k++) out[i] += in[i];";
        Assignment assignment = ProblemFixture.onThreads(
                folder,
                ProblemFixture.edited("out[i] = 2 * in[i];", step),
                Fixture.cases("Cases", "shapes = ['50']")
                        + "[[rubric]]\nname = 'Shared'\npoints = 10\ncheck = 'parallelism'\nshape = '1000'\nzero = 3\nfull = 7\n");
        String threads =
                "static void twice(int[] in, int[] out, int p) throws Exception { Thread[] ts = new Thread[p]; int n = in.length;"
                        + " for (int t = 0; t < p; t++) { int id = t; ts[t] = Thread.ofPlatform().start(() -> { for (%s) "
                        + step + " }); }"
                        + " for (Thread t : ts) t.join(); }";

        Item cyclic = grade(assignment, threads.formatted("int i = id; i < n; i += p"))
                .items()
                .getLast();
        Item bands = grade(assignment, threads.formatted("int i = n * id / p; i < n * (id + 1) / p; i++"))
                .items()
                .getLast();

        assertThat(cyclic.earned()).as(cyclic.reason()).isEqualTo(10);
        assertThat(bands.earned()).as(bands.reason()).isLessThan(1);
        assertThat(bands.mistake()).isEqualTo("uneven-shares");
    }

    /** The threads share the doubling evenly, but the caller then goes over all the data alone. */
    @Test
    void theLibrarysLoopsCountTowardsTheSpan() {
        Assignment assignment = ProblemFixture.onThreads(
                folder,
                ProblemFixture.DOUBLING,
                Fixture.cases("Cases", "shapes = ['50']")
                        + "[[rubric]]\nname = 'Shared'\npoints = 10\ncheck = 'parallelism'\nshape = '8000'\nzero = 1\nfull = 7\n");
        String threads =
                "static void twice(int[] in, int[] out, int p) throws Exception { Thread[] ts = new Thread[p]; int n = in.length;"
                        + " for (int t = 0; t < p; t++) { int id = t; ts[t] = Thread.ofPlatform().start(() -> { for (int i = id; i < n; i += p) out[i] = 2 * in[i]; }); }"
                        + " for (Thread t : ts) t.join(); %s }";
        // These make 5,000 rounds after a thread's 1,000, and 8,000 over 6,000 is 1.3.
        String fiveOfThem =
                "new int[1000].clone(); java.util.Arrays.fill(new long[1000], 1); java.util.Arrays.copyOfRange(new byte[1500], 500, 1500);"
                        + " System.arraycopy(new int[1000], 0, new int[1000], 0, 1000); java.util.Arrays.sort(new double[125]); java.util.Arrays.copyOf(in, 125);";

        assertThat(grade(assignment, threads.formatted("")).items().getLast().reason())
                .containsPattern("speedup of (7.9|8.0)");
        assertThat(grade(assignment, threads.formatted(fiveOfThem))
                        .items()
                        .getLast()
                        .reason())
                .contains("speedup of 1.3");
    }

    /** Each version sleeps for its own time, so that the ratio tells which one was the baseline. */
    @Test
    void eachBaselineIsTheCodeThatItNames() {
        String sleeping =
                "static void twice(int[] in, int[] out%s) throws Exception { Thread.sleep(%d); for (int i = 0; i < in.length; i++) out[i] = 2 * in[i]; }";
        String mine = sleeping.formatted(", int threads", 20) + sleeping.formatted("", 60);
        Function<String, Item> beside = baseline -> grade(
                        ProblemFixture.onThreads(
                                folder,
                                ProblemFixture.DOUBLING,
                                "[limits]\ntiming_seconds = 0.3\n" + Fixture.cases("Cases", "shapes = ['5']")
                                        + Fixture.speed(1, 2).replace("reordered", baseline)),
                        mine)
                .items()
                .getLast();

        Item without = beside.apply("solution");
        assertThat(without.outcome()).isEqualTo(Outcome.WITHHELD);
        assertThat(Fixture.text(without))
                .contains("only their grader has", "the speed of the reference in Problem.java");

        ProblemFixture.submission(folder.resolve("solution"), sleeping.formatted(", int threads", 120));
        assertThat(beside.apply("solution").timing().baselineSeconds()).isGreaterThan(0.12);
        assertThat(beside.apply("sequential").timing().baselineSeconds()).isGreaterThan(0.06);
        assertThat(beside.apply("reference").timing().ratio()).isLessThan(1);
    }

    @Test
    void aKernelWithOtherParametersIsRefused() {
        assumeTrue(
                KernelCompiler.findForSimulator().isPresent() || "true".equals(System.getenv("CI")),
                "no CUDA compiler");
        Assignment assignment = ProblemFixture.assignment(
                folder, ProblemFixture.DOUBLING, "interface = 'cuda'\nentry = 'mine.cu'\n" + CASES);
        Fixture.write(folder, "work/mine.cu", """
                extern "C" __constant__ int twice_launch[] = {32, 32};
                extern "C" __global__ void twice(int n, int* in, int* out) {}
                """);

        assertThat(Fixture.text(Fixture.grade(Fixture.STUDENT, assignment, folder.resolve("work"))
                        .items()
                        .getFirst()))
                .contains("Its parameters are not those of the problem.", "void twice(int* in, int* out)");
    }

    @Test
    void aWrongSolutionThatProvesNothingFailsTheCheck() {
        Assignment assignment = ProblemFixture.onThreads(
                folder,
                ProblemFixture.DOUBLING,
                Fixture.cases("Small", "shapes = ['5']") + Fixture.cases("Large", "shapes = ['500']"));
        String offByOne = ProblemFixture.HONEST.replace("i < in.length", "i < Math.min(in.length, 99)");
        ProblemFixture.submission(folder.resolve("solution"), ProblemFixture.HONEST);
        ProblemFixture.submission(folder.resolve("starter"), "static void twice(int[] in, int[] out) {}");
        ProblemFixture.submission(folder.resolve("wrong/broken"), "nonsense");
        ProblemFixture.submission(folder.resolve("wrong/caught"), offByOne);
        ProblemFixture.submission(folder.resolve("wrong/elsewhere"), offByOne + " // Loses: Small");
        ProblemFixture.submission(folder.resolve("wrong/right"), ProblemFixture.HONEST);

        SolutionCheck check = SolutionCheck.of(CourseFolder.of(folder), assignment, Fixture.STAFF, _ -> {});

        assertThat(check.verdict()).isEqualTo(SolutionCheck.Verdict.FAILED);
        assertThat(check.problems())
                .containsExactly(
                        "wrong/broken is refused before it runs, which proves nothing.",
                        "wrong/elsewhere should lose Small, but loses Large.",
                        "wrong/right loses no points.");
    }
}
