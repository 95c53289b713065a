package gradus.grading.engine;

import static gradus.grading.engine.Fixture.HONEST;
import static gradus.grading.engine.Fixture.STUDENT;
import static gradus.grading.engine.Fixture.assignment;
import static gradus.grading.engine.Fixture.cases;
import static gradus.grading.engine.Fixture.grade;
import static gradus.grading.engine.Fixture.text;
import static org.assertj.core.api.Assertions.assertThat;

import gradus.grading.assignment.Assignment;
import gradus.grading.engine.Grade.Item;
import gradus.grading.engine.Grade.Outcome;
import java.nio.file.Path;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Each named mistake, made for real. */
@Tag("slow")
class DiagnosisTest {
    private static final String LOOPS =
            "Arrays.fill(c, 0); for (int i = 0; i < m; i++) for (int j = 0; j < n; j++) for (int p = 0; p < k; p++)"
                    + " c[i * n + j] += a[i * k + p] * b[p * n + j]; return minima(c);";

    private static final String SEARCH = """
            product(m, n, k, a, b, c);
            int first = 0, second = -1;
            for (int at = 1; at < c.length; at++) {
                if (less(c[at], c[first])) { second = first; first = at; }
                else if (second < 0 || less(c[at], c[second])) second = at;
            }
            return new int[] {first, second};""";

    @TempDir
    Path folder;

    record Bug(String mistake, String suite, String body, String members) {
        Bug(String mistake, String suite, String body) {
            this(mistake, suite, body, "");
        }

        @Override
        public String toString() {
            return mistake;
        }
    }

    static Stream<Bug> isNamed() {
        return Stream.of(
                new Bug("no cell of C gets its sum", "shapes", LOOPS.replace("Arrays.fill(c, 0);", "")),
                new Bug("an unwritten edge", "shapes", LOOPS.replace("j < n;", "j < n / 8 * 8;")),
                new Bug(
                        "some cells of C get no sum",
                        "shapes",
                        LOOPS.replace("i < m; i++)", "i < m; i++) if (i % 8 != 3)")),
                new Bug("a dropped k tail", "shapes", LOOPS.replace("p < k;", "p < k / 4 * 4;")),
                new Bug(
                        "each block of k overwrites",
                        "shapes",
                        LOOPS.replace("] += a", "] = (p % 32 == 0 ? 0 : c[i * n + j]) + a")),
                new Bug("a transposed B", "shapes", LOOPS.replace("p * n + j", "j * k + p")),
                new Bug("a transposed A", "shapes", LOOPS.replace("i * k + p", "p * m + i")),
                new Bug(
                        "a tile or a vector runs past the edge",
                        "shapes",
                        LOOPS.replace("j < n;", "j < (n + 7) / 8 * 8;")),
                new Bug(
                        "reduced precision",
                        "accuracy",
                        LOOPS.replace("a[i * k + p]", "Float.float16ToFloat(Float.floatToFloat16(a[i * k + p]))")),
                new Bug(
                        "a shortcut that loses NaN",
                        "special",
                        LOOPS.replace("p++)", "p++) if (Math.abs(a[i * k + p]) > 0)")),
                new Bug(
                        "a lost second minimum",
                        "minima",
                        SEARCH.replace("second = first;", "if (second < 0) second = first;")),
                new Bug("a wrong tie", "minima", SEARCH.replace("less(c[at], c[first])", "!less(c[first], c[at])")),
                new Bug(
                        "one cell is given twice",
                        "minima",
                        SEARCH.replace("{first, second}", "{first, second < 0 ? -1 : first}")),
                new Bug(
                        "the two minima are swapped",
                        "minima",
                        SEARCH.replace(
                                "new int[] {first, second}",
                                "second < 0 || c[first] == c[second] ? minima(c) : new int[] {second, first}")),
                new Bug(
                        "NaN and infinity are out of order",
                        "special",
                        SEARCH.replace("less(", "below("),
                        "static boolean below(float x, float y) { return x < y; }"),
                new Bug(
                        "negative floats are ordered by their raw bits",
                        "minima",
                        SEARCH.replace("less(", "below("),
                        "static boolean below(float x, float y) { return Float.floatToIntBits(x) < Float.floatToIntBits(y); }"),
                new Bug(
                        "something is kept from an earlier call",
                        "shapes",
                        "if (width == 0) width = n; " + LOOPS.replace("j < n;", "j < Math.min(n, width);"),
                        "static int width;"),
                new Bug("the method returns while its threads still work", "shapes", """
                        new Thread(() -> { while (true) for (int i = 0; i < m; i++) { row(i, n, k, a, b, c); c[0] = System.nanoTime(); Thread.yield(); } }).start();
                        return new int[] {0, 1};"""),
                // One running sum for all threads. The pause stands in for the bad luck that a real race waits for.
                new Bug("a race", "threads", """
                        Thread[] team = new Thread[threads];
                        for (int t = 0; t < threads; t++) {
                            int from = m * t / threads, to = m * (t + 1) / threads;
                            team[t] = Thread.ofPlatform().start(() -> {
                                for (int at = from * n; at < to * n; at++) {
                                    sum = 0;
                                    if (threads > 1) java.util.concurrent.locks.LockSupport.parkNanos(new Random().nextInt(99999));
                                    for (int p = 0; p < k; p++) sum += a[at / n * k + p] * b[p * n + at % n];
                                    c[at] = sum;
                                }
                            });
                        }
                        for (Thread member : team) member.join();
                        return minima(c);""", "static volatile float sum;"));
    }

    @ParameterizedTest
    @MethodSource
    void isNamed(Bug bug) {
        assertThat(text(check(bug.suite, bug.body, bug.members))).contains("Likely mistake: " + bug.mistake);
    }

    @Test
    void aFailureIsShrunkDrawnAndReplayed() {
        Assignment large = assignment(cases("Right", "shapes = ['90x80x70']"));
        String body = "System.out.println(\"k is \" + k); " + LOOPS.replace("p < k;", "p < (k < 4 ? k : k / 4 * 4);");

        Item item = grade(STUDENT, large, folder, body, "").items().getFirst();

        assertThat(text(item))
                .contains("Case 90x80x70", "The smallest failing case is 1x1x5, small integers.", "k is 70");
        assertThat(text(item)).containsPattern("Your C, with \\* at each wrong cell:\n +-?\\d+\\*");
        String token = item.feedback().getLast().replace("  gradus check --replay ", "");
        Item again = STUDENT.replay(large, folder, token).items().getFirst();
        assertThat(text(item)).contains(again.reason().replace("Case ", ""));
        Fixture.write(folder, "Matmul.java", Fixture.source(HONEST, ""));
        assertThat(STUDENT.replay(large, folder, token).items().getFirst().outcome())
                .isEqualTo(Outcome.PASSED);
    }

    @Test
    void anExceptionInAWorkerIsReportedWithItsLine() {
        Item item = check("shapes", "Thread.ofPlatform().start(() -> c[-1] = 0).join(); return null;", "");

        assertThat(text(item)).contains("It threw ArrayIndexOutOfBoundsException", "at Matmul.java:4");
    }

    @Test
    void anUnknownMistakeGetsNoNameButAMap() {
        Item item = check(
                "shapes", "product(m, n, k, a, b, c); if (m > 30 && n > 30) c[c.length - 1] += 0.5f; return null;", "");

        assertThat(text(item)).contains("with X where it is wrong", "....X").doesNotContain("Likely");
    }

    private Item check(String suite, String body, String members) {
        Assignment assignment = assignment("allow = ['threads']" + cases("Right", "suites = ['" + suite + "']"));
        return grade(STUDENT, assignment, folder, body, members).items().getFirst();
    }
}
