package gradus.grading.engine;

import static org.assertj.core.api.Assertions.assertThat;

import gradus.grading.assignment.Assignment;
import java.nio.file.Path;

/** A small problem file, and folders that set it. */
final class ProblemFixture {
    /** The tests name its lines. */
    static final String DOUBLING = """
            import java.util.*;
            class Problem {
                static Object[] inputs(int n, String pattern, Random random) {
                    return new Object[] {random.ints(n, 1, 10).toArray(), new int[n]};
                }
                static void twice(int[] in, int[] out) {
                    for (int i = 0; i < in.length; i++) out[i] = 2 * in[i];
                }
                static long work(int n) { return n; }
            }
            """;

    static final String HONEST =
            "static void twice(int[] in, int[] out, int threads) { for (int i = 0; i < in.length; i++) out[i] = 2 * in[i]; }";

    private ProblemFixture() {}

    /** Writes the two files, and reads them. {@code rest} has the interface and the rubric. */
    static Assignment assignment(Path folder, String problem, String rest) {
        Fixture.write(folder, "Problem.java", problem);
        Fixture.write(
                folder,
                AssignmentFile.NAME,
                "format = 1\nname = 'test'\nproblem = 'Problem.java'\nthreads = 2\n" + rest);
        return AssignmentFile.read(folder);
    }

    static Assignment onThreads(Path folder, String problem, String rubric) {
        return assignment(folder, problem, "interface = 'threads'\nentry = 'Mine'\nallow = ['threads']\n" + rubric);
    }

    /** The members begin on line 1. */
    static Path submission(Path folder, String members) {
        return Fixture.write(folder, "Mine.java", "class Mine { " + members + "\n}\n");
    }

    static String edited(String right, String wrong) {
        assertThat(DOUBLING).contains(right);
        return DOUBLING.replace(right, wrong);
    }
}
