package gradus.grading.engine;

import static org.assertj.core.api.Assertions.assertThat;

import gradus.grading.assignment.Assignment;
import gradus.grading.engine.Grade.Item;
import gradus.grading.sandbox.Isolation;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;

/** Small assignments and submissions, and graders whose compilers stay warm from test to test. */
final class Fixture {
    static final Isolation ISOLATION = Isolation.detect();

    /** Knows of no quota and no other program, so that a busy test machine withholds nothing. */
    static final TimingConditions FIT = new TimingConditions(Path.of("no-such-root"), 64);

    static final Grader STUDENT = new Grader(Mode.STUDENT, ISOLATION, FIT);
    static final Grader STAFF = new Grader(Mode.STAFF, ISOLATION, FIT);

    static final String HONEST = "product(m, n, k, a, b, c); return minima(c);";

    private static final String HELPERS = """
            static void product(int m, int n, int k, float[] a, float[] b, float[] c) {
                for (int i = 0; i < m; i++) row(i, n, k, a, b, c);
            }
            static void row(int i, int n, int k, float[] a, float[] b, float[] c) {
                Arrays.fill(c, i * n, i * n + n, 0);
                for (int p = 0; p < k; p++) for (int j = 0; j < n; j++) c[i * n + j] += a[i * k + p] * b[p * n + j];
            }
            static boolean less(float x, float y) { return Float.compare(x + 0f, y + 0f) < 0; }
            static int[] minima(float[] c) {
                int first = 0, second = -1;
                for (int at = 1; at < c.length; at++) {
                    if (less(c[at], c[first])) { second = first; first = at; }
                    else if (second < 0 || less(c[at], c[second])) second = at;
                }
                return new int[] {first, second};
            }
            """;

    private Fixture() {}

    /** The text goes between the fixed keys and the end: further keys, limits and the rubric. */
    static Assignment assignment(String rest) {
        return AssignmentFile.parse("test.toml", """
                format = 1
                name = "test"
                workload = "matmul"
                interface = "java-matmul"
                entry = "Matmul"
                threads = 2
                """ + rest);
    }

    static String cases(String name, String what) {
        return "\n[[rubric]]\nname = '" + name + "'\npoints = 10\ncheck = 'cases'\n" + what + "\n";
    }

    static String speed(double zero, double full) {
        return "\n[[rubric]]\nname = 'Speed'\npoints = 40\ncheck = 'speed'\nshape = '48'\nbaseline = 'reordered'\nzero = "
                + zero + "\nfull = " + full + "\n";
    }

    /** The body of multiply is on line 4. It may call product, row, less and minima, which are right. */
    static String source(String body, String members) {
        return "import java.util.*;\npublic class Matmul {\n"
                + "public static int[] multiply(int m, int n, int k, float[] a, float[] b, float[] c, int threads) throws Throwable {\n"
                + body + "\n}\n" + members + "\n" + HELPERS + "}\n";
    }

    static Path write(Path folder, String file, String text) {
        try {
            Files.createDirectories(folder.resolve(file).getParent());
            Files.writeString(folder.resolve(file), text);
            return folder;
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** Also asserts that the result is a valid grade. */
    static Grade grade(Grader grader, Assignment assignment, Path folder) {
        Grade grade = grader.grade(assignment, folder, _ -> {});
        assertThat(grade.fault()).isNull();
        assertThat(grade.items()).hasSameSizeAs(assignment.rubric()).allSatisfy(item -> {
            assertThat(item.earned()).isBetween(0.0, item.max());
            assertThat(item.reason()).endsWith(".").doesNotContain("\n", "gradus-grading-");
        });
        return grade;
    }

    static Grade grade(Grader grader, Assignment assignment, Path folder, String body, String members) {
        return grade(grader, assignment, write(folder, "Matmul.java", source(body, members)));
    }

    static String text(Item item) {
        return item.reason() + "\n" + String.join("\n", item.feedback());
    }
}
