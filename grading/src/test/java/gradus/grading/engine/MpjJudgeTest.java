package gradus.grading.engine;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import gradus.core.BadInputException;
import gradus.grading.assignment.Assignment;
import gradus.grading.course.ShippedAssignment;
import gradus.grading.engine.Grade.Item;
import gradus.grading.engine.Grade.Outcome;
import gradus.ranks.launch.MpjInstallation;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The interface mpj-matmul, through the whole grader. */
class MpjJudgeTest {
    private static final String TOP = """
            format = 1
            name = "test"
            workload = "matmul"
            interface = "mpj-matmul"
            entry = "Matmul"
            threads = 3
            """ + Fixture.cases("Cases", "shapes = ['3']");

    @TempDir
    Path folder;

    private static String item(String name, String check, String rest) {
        return "[[rubric]]\nname = '" + name + "'\npoints = 10\ncheck = '" + check + "'\n" + rest + "\n";
    }

    private static void assumeMpj() {
        assumeTrue(MpjInstallation.find().isPresent() || "true".equals(System.getenv("CI")), "no MPJ Express");
    }

    /** The calls are on line 4, and then rank 0 makes the whole product by itself. */
    private List<Item> grade(String items, String calls, String members) {
        assumeMpj();
        String source = Fixture.source(
                        calls + " if (rank > 0) return null;" + Fixture.HONEST,
                        "static Intracomm world = MPI.COMM_WORLD; static int rank = world.Rank(); static int[] x = new int[64];"
                                + members)
                .replace(", int threads", "")
                .replace("java.util.*;", "java.util.*; import mpi.*;");
        Assignment assignment = AssignmentFile.parse("test.toml", TOP + items);
        return Fixture.grade(Fixture.STUDENT, assignment, Fixture.write(folder, "Matmul.java", source))
                .items();
    }

    @Test
    @Tag("slow")
    void theShippedSolutionEarnsEverythingButSpeed() {
        assumeMpj();
        ShippedAssignment shipped = ShippedAssignment.named("matmul-mpj");
        Assignment whole = shipped.assignment();
        Assignment untimed =
                whole.withRubric(whole.rubric().subList(0, whole.rubric().size() - 1));

        Grade grade = Fixture.grade(Fixture.STAFF, untimed, EditedSolutions.solution(shipped, folder));

        assertThat(grade.items())
                .allSatisfy(item -> assertThat(item.outcome()).as(item.reason()).isEqualTo(Outcome.PASSED));
    }

    @Test
    void aDeadlockGivesEachRanksLine() {
        Item item = grade(
                        "",
                        "System.err.println(\"mine\"); if (rank == 0) receive(); else world.Send(x, 0, 1, MPI.INT, 0, 8);",
                        "\nstatic void receive() { world.Recv(x, 0, 1, MPI.INT, MPI.ANY_SOURCE, 7); }")
                .getFirst();

        assertThat(item.outcome()).isEqualTo(Outcome.FAILED);
        assertThat(Fixture.text(item))
                .contains(
                        "Deadlock. No send meets a receive.",
                        "rank 0 waits at Matmul.java:7, in Recv from any rank with tag 7",
                        "rank 1 waits at Matmul.java:4, in Send to rank 0 with tag 8",
                        "rank 2 waits at Matmul.java:4, in Send to rank 0 with tag 8",
                        "mine",
                        "--replay")
                .doesNotContain("XDevException");
    }

    @Test
    @Tag("slow")
    void onlyCallsThatReallyCarryTheDataCount() {
        String on = "shape = '8'\nranks = 4\n";
        List<Item> items = grade(
                item("Made", "calls", on + "calls = ['Gather', 'Bcast']\nmin_elements = 24")
                        + item("Too small", "calls", on + "calls = ['Bcast']\nmin_elements = 25")
                        + item("Never made", "calls", on + "calls = ['Scatter', 'Scatterv']")
                        + item("One tag", "calls", on + "calls = ['Send']\nmin_tags = 2")
                        + item("Unshared", "sharing", on + "zero = 1.1\nfull = 3")
                        + item("Reachable", "technique", "uses = ['mpi.Intracomm.Scatter']"),
                """
                world.Bcast(x, 0, 3, MPI.INT2, 0);
                if (m < 0) world.Scatter(x, 0, 1, MPI.INT, x, 0, 1, MPI.INT, 0);
                if (rank == 1) world.Send(x, 0, 1, MPI.INT, 0, 5);
                if (rank == 0) world.Recv(x, 0, 1, MPI.INT, 1, 5);
                if (rank > 0) product(m, n, k, new float[m * k], new float[k * n], new float[m * n]);
                """,
                "public static void main(String[] args) { MPI.Init(args); MPI.Finalize(); }");

        assertThat(items).extracting(Item::earned).containsExactly(10.0, 10.0, 0.0, 0.0, 0.0, 0.0, 10.0);
        assertThat(items.get(1).reason()).isEqualTo("On 4 ranks, its 4 calls of Bcast carry 24 elements.");
        assertThat(items.get(3).reason()).isEqualTo("On 4 ranks, it never calls Scatter or Scatterv.");
        assertThat(Fixture.text(items.get(4))).contains("with 1 tag.", "needs 2 different tags");
        assertThat(Fixture.text(items.get(5))).contains("a speedup of 1.00", "4.0 times the work");
    }

    /** The scale is wide, since the last rows go to whichever ranks are free. */
    @Test
    @Tag("slow")
    void rowsThatAreHandedOutOnDemandCountAsShared() {
        List<Item> items = grade(item("Shared", "sharing", "shape = '56x8x8'\nranks = 8\nzero = 1\nfull = 3"), """
                if (rank > 0) { a = new float[m * k]; b = new float[k * n]; c = new float[m * n]; }
                world.Bcast(a, 0, m * k, MPI.FLOAT, 0);
                world.Bcast(b, 0, k * n, MPI.FLOAT, 0);
                for (int row = 0; rank == 0 && row < m + world.Size() - 1; row++) {
                    Status done = world.Probe(MPI.ANY_SOURCE, MPI.ANY_TAG);
                    world.Recv(c, done.tag * n, done.Get_count(MPI.FLOAT), MPI.FLOAT, done.source, done.tag);
                    world.Send(new int[] {row}, 0, 1, MPI.INT, done.source, 0);
                }
                for (int row = 0, count = 0; rank > 0 && row < m; count = n) {
                    world.Send(c, row * n, count, MPI.FLOAT, 0, row);
                    world.Recv(x, 0, 1, MPI.INT, 0, 0);
                    if ((row = x[0]) < m) row(row, n, k, a, b, c);
                }
                if (rank == 0) return minima(c);
                """, "");

        assertThat(items)
                .allSatisfy(item -> assertThat(item.outcome()).as(item.reason()).isEqualTo(Outcome.PASSED));
    }

    @Test
    void whatCouldRunOtherCodeOrEndTheWorldIsRefused() {
        Item item = grade("", "world.Bcast(new Object[1], 0, 1, MPI.OBJECT, 0); MPI.Finalize();", "")
                .getFirst();

        assertThat(Fixture.text(item))
                .contains("does not allow", "Matmul.java:4: mpi.MPI.OBJECT", "Matmul.java:4: mpi.MPI.Finalize");
    }

    @Test
    void aMisspeltCallIsTheStaffsMistake() {
        assertThatThrownBy(() -> AssignmentFile.parse(
                        "test.toml", TOP + item("B", "calls", "shape = '8'\ncalls = ['Broadcast']")))
                .isInstanceOf(BadInputException.class)
                .hasMessageContaining("line 18")
                .hasMessageContaining("Bcast");
    }
}
