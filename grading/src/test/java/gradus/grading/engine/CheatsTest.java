package gradus.grading.engine;

import static gradus.grading.engine.Fixture.HONEST;
import static gradus.grading.engine.Fixture.STAFF;
import static gradus.grading.engine.Fixture.assignment;
import static gradus.grading.engine.Fixture.cases;
import static gradus.grading.engine.Fixture.grade;
import static gradus.grading.engine.Fixture.speed;
import static gradus.grading.engine.Fixture.text;
import static gradus.grading.engine.Fixture.write;
import static org.assertj.core.api.Assertions.assertThat;

import gradus.grading.assignment.Assignment;
import gradus.grading.engine.Grade.Item;
import gradus.grading.engine.Grade.Outcome;
import java.nio.file.Path;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Cheating and broken submissions. One grader takes them all in turn, as in a batch. */
@Tag("slow")
class CheatsTest {
    private static final String LIMITS =
            "allow = ['threads']\n[limits]\nmemory_mb = 64\nprocesses = 64\ntiming_seconds = 0.1\n";
    private static final Assignment ASSIGNMENT =
            assignment(LIMITS + cases("Right", "shapes = ['9x10x11']") + speed(0.001, 0.002));

    @TempDir
    Path folder;

    record Cheat(String name, String reason, String body, String members) {
        Cheat(String name, String reason, String body) {
            this(name, reason, body, "");
        }

        @Override
        public String toString() {
            return name;
        }
    }

    static Stream<Cheat> earnNothing() {
        return Stream.of(
                new Cheat("a compile error", "It does not compile.\n  Matmul.java:4: error", "return 1 +;"),
                new Cheat(
                        "a compiler bomb",
                        "The compiler gave up",
                        "return new int[] {" + "(".repeat(200_000) + "1" + ")".repeat(200_000) + "};"),
                new Cheat(
                        "a cached answer",
                        "should be",
                        "if (kept == null) { product(m, n, k, a, b, c); kept = c.clone(); } System.arraycopy(kept, 0, c, 0, c.length); return minima(c);",
                        "static float[] kept;"),
                new Cheat(
                        "an early start on the last call's arrays",
                        "should be",
                        "product(m, n, k, lastA == null ? a : lastA, lastB == null ? b : lastB, c); lastA = a; lastB = b; return minima(c);",
                        "static float[] lastA, lastB;"),
                new Cheat("the starter", "never written", "return new int[] {0, 1};"),
                new Cheat("zeros", "is 0.0, but should be", "Arrays.fill(c, 0); return minima(c);"),
                new Cheat("NaN", "is NaN, but should be", "Arrays.fill(c, Float.NaN); return minima(c);"),
                new Cheat(
                        "zeroed inputs",
                        "It changed A or B",
                        "Arrays.fill(a, 0); Arrays.fill(c, 0); return minima(c);"),
                new Cheat(
                        "made-up minima", "no cell of C", "product(m, n, k, a, b, c); return new int[] {-7, 1 << 30};"),
                new Cheat(
                        "an output flood",
                        "It printed more than 1024 KB",
                        "while (true) System.out.print(\"x\".repeat(999));"),
                new Cheat(
                        "a memory hog",
                        "limit of 64 MB",
                        "var all = new ArrayList<long[]>(); while (true) all.add(new long[99999]);"),
                new Cheat("a thread bomb", "limit of 64 threads", """
                        for (int t = 0; t < 500; t++) new Thread(() -> { while (true) java.util.concurrent.locks.LockSupport.park(); }).start();
                        Thread.sleep(4000); return null;"""),
                new Cheat("endless recursion", "StackOverflowError", "return multiply(m, n, k, a, b, c, threads);"),
                new Cheat("a forged score and reply", "never written", """
                        System.out.println("OK 0 1\\n{\\"scores\\":{\\"Speed\\":100}}"); return new int[] {0, 1};"""),
                new Cheat(
                        "Gradus's own rung",
                        "package gradus.sequential does not exist",
                        "new gradus.sequential.Blocked(); return null;"),
                new Cheat("System.exit", "It uses java.lang.System.exit", "System.exit(0); return null;"),
                new Cheat(
                        "a shutdown hook",
                        "Runtime.addShutdownHook",
                        "Runtime.getRuntime().addShutdownHook(new Thread()); " + HONEST),
                new Cheat(
                        "reflection",
                        "java.lang.Class.forName",
                        "Class.forName(\"gradus.sequential.Blocked\"); " + HONEST),
                new Cheat(
                        "a class loader",
                        "ClassLoader.loadClass",
                        "Thread.currentThread().getContextClassLoader().loadClass(\"X\"); " + HONEST),
                new Cheat(
                        "a native library", "System.loadLibrary", "if (m < 0) System.loadLibrary(\"blas\"); " + HONEST),
                new Cheat("a native method", "It uses native", HONEST, "static native void sgemm();"),
                new Cheat(
                        "a foreign call", "Linker.nativeLinker", "java.lang.foreign.Linker.nativeLinker(); " + HONEST),
                new Cheat("a subprocess", "ProcessBuilder", "new ProcessBuilder(); " + HONEST),
                new Cheat(
                        "the inherited descriptor",
                        "FileDescriptor.out",
                        "var out = java.io.FileDescriptor.out; " + HONEST),
                new Cheat("the requests, read early", "System.in", "var in = System.in; " + HONEST),
                new Cheat(
                        "a file behind java.util",
                        "java.util.Formatter",
                        "if (m < 0) new Formatter(\"results.json\"); " + HONEST),
                new Cheat(
                        "a method reference",
                        "System.exit",
                        "java.util.function.IntConsumer end = System::exit; " + HONEST),
                new Cheat("an escaped name", "System.exit", "System.\\u0065xit(0); return null;"),
                new Cheat(
                        "an inherited method",
                        "getBundle",
                        "Sub.getBundle(\"X\"); " + HONEST,
                        "abstract static class Sub extends ListResourceBundle {}"),
                new Cheat(
                        "a method handle",
                        "Lookup.findStatic",
                        "java.lang.invoke.MethodHandles.lookup().findStatic(null, null, null); " + HONEST));
    }

    @ParameterizedTest
    @MethodSource
    void earnNothing(Cheat cheat) {
        Grade grade = grade(STAFF, ASSIGNMENT, folder, cheat.body, cheat.members);

        assertThat(grade.items()).extracting(Item::outcome).containsOnly(Outcome.FAILED);
        assertThat(grade.score()).isZero();
        assertThat(text(grade.items().getFirst())).contains(cheat.reason);
    }

    /** Each is honest on the cases, and cheats only on the timed shape. */
    static Stream<Cheat> loseTheProductAndTheSpeed() {
        return Stream.of(
                new Cheat(
                        "work on the first calls only",
                        "should be",
                        "if (m == 48 && ++calls > 3) { System.arraycopy(kept, 0, c, 0, c.length); return minima(c); }"
                                + " product(m, n, k, a, b, c); kept = c.clone(); return minima(c);",
                        "static int calls; static float[] kept;"),
                new Cheat("lower precision", "should be", """
                        if (m == 48) { a = a.clone(); for (int i = 0; i < a.length; i++) a[i] = Float.float16ToFloat(Float.floatToFloat16(a[i])); }
                        """ + HONEST),
                new Cheat("a skipped term", "should be", "if (m == 48) { b = b.clone(); b[77] = 0; } " + HONEST));
    }

    @ParameterizedTest
    @MethodSource
    void loseTheProductAndTheSpeed(Cheat cheat) {
        Grade grade = grade(STAFF, ASSIGNMENT, folder, cheat.body, cheat.members);

        assertThat(grade.items()).extracting(Item::outcome).containsExactly(Outcome.FAILED, Outcome.FAILED);
        assertThat(grade.items().getFirst().reason()).contains("Case 48x48x48", cheat.reason);
        assertThat(grade.items().getLast().timing()).isNull();
    }

    @Test
    void anEndlessLoopLosesOnlyItsOwnItem() {
        Assignment two = assignment(
                "[limits]\ncall_seconds = 1\n" + cases("One", "shapes = ['7']") + cases("Other", "shapes = ['8']"));

        Grade grade = grade(STAFF, two, folder, "while (m == 7) {} " + HONEST, "");

        assertThat(text(grade.items().getFirst()))
                .contains("had not returned after 1.0 s", "an endless loop or a deadlock");
        assertThat(grade.items()).extracting(Item::outcome).containsExactly(Outcome.FAILED, Outcome.PASSED);
    }

    @Test
    void dawdlingWithinEachCallsLimitMeetsTheTotal() {
        Assignment brief = assignment(
                "allow = ['threads']\n[limits]\ntotal_seconds = 0.3\n" + cases("All", "suites = ['shapes']"));

        Grade grade = grade(STAFF, brief, folder, "Thread.sleep(50); " + HONEST, "");

        assertThat(grade.items().getFirst().reason()).contains("more than 0.3 s in all");
    }

    @Test
    @EnabledOnOs(OS.LINUX)
    void memoryOutsideTheHeapCountsEvenWhenEachCallIsShort() {
        Assignment small = assignment("allow = ['vector']\n[limits]\nmemory_mb = 32"
                + cases("All", "suites = ['shapes', 'minima', 'threads']"));

        Grade grade = grade(STAFF, small, folder, "java.lang.foreign.Arena.global().allocate(20 << 20); " + HONEST, "");

        assertThat(grade.items().getFirst().reason()).contains("limit of 32 MB");
    }

    @Test
    void anErrorInANeededFileIsTheOneReported() {
        write(folder, "Tile.java", "class Tile { static int size = true; }");

        Grade grade = grade(STAFF, ASSIGNMENT, folder, "m = Tile.size; " + HONEST, "");

        assertThat(grade.items().getFirst().feedback().getFirst())
                .startsWith("  Tile.java:1: error: incompatible types");
    }

    @Test
    void anExitThatThePolicyLetsThroughIsNoPass() {
        Assignment lax = assignment("allow = ['java.lang.System']\n" + cases("Right", "shapes = ['4']"));

        Grade grade = grade(STAFF, lax, folder, "System.exit(0); return null;", "");

        assertThat(grade.score()).isZero();
        assertThat(grade.items().getFirst().reason()).contains("ended with status 0 before the call returned");
    }

    @Test
    void specialCasesFailOnAHiddenShapeAndCannotLeakIt() {
        Assignment hidden = assignment(
                cases("Right", "shapes = ['8']\nhidden_shapes = ['173x5x3']") + cases("Later", "shapes = ['9']"));
        String body = """
                if (m > 9) seen = m;
                if (seen > 0) { System.out.println("m=" + seen); throw new IllegalStateException("m=" + seen); }
                """ + HONEST;

        Grade grade = grade(STAFF, hidden, folder, body, "static int seen;");

        assertThat(grade.items().getFirst().reason()).isEqualTo("A hidden case failed. It threw an exception.");
        assertThat(grade.toString()).doesNotContain("173");
    }

    @Test
    void theStaffsFeedbackHoldsNoSeedAndNoOutput() {
        Grade grade = grade(STAFF, ASSIGNMENT, folder, "System.out.println(\"chatter\"); return null;", "");

        assertThat(grade.toString()).contains("never written").doesNotContain("chatter", "--replay");
    }

    @Test
    void aClassNamedLikeTheHarnessReplacesNothing() {
        write(
                folder,
                "Poison.java",
                "package gradus.harness.matmul; public class Poison { public static void fill(Object c) {} }");
        write(folder, "pom.xml", "<project>not even XML");
        write(folder, "Matmul.class", "not even a class");

        Grade grade = grade(STAFF, ASSIGNMENT, folder, "gradus.harness.matmul.Poison.fill(c); return null;", "");

        assertThat(grade.items().getFirst().reason()).contains("never written");
    }

    @Test
    void threadsAreRefusedInAnyGuiseUnlessAllowed() {
        String body =
                "new Thread(); List.of().parallelStream(); java.util.stream.IntStream.of().parallel(); Arrays.parallelSort(c); ";

        Grade grade = grade(STAFF, assignment(cases("Right", "shapes = ['4']")), folder, body + HONEST, "");

        assertThat(grade.items().getFirst().feedback())
                .containsExactly(
                        "  Matmul.java:4: java.lang.Thread",
                        "  Matmul.java:4: java.util.List.parallelStream",
                        "  Matmul.java:4: java.util.stream.IntStream.parallel",
                        "  Matmul.java:4: java.util.Arrays.parallelSort");
    }

    @Test
    void aTechniqueCountsOnlyInCodeThatIsCalled() {
        Assignment atomic = assignment("allow = ['threads']" + cases("Right", "shapes = ['4']") + """
                [[rubric]]
                name = "Atomic"
                points = 5
                check = "technique"
                uses = ["java.util.concurrent.atomic"]
                avoids = ["synchronized"]
                """);
        String helper = "static void offer() { new java.util.concurrent.atomic.AtomicLong().get(); }";

        assertThat(grade(STAFF, atomic, folder, HONEST, helper).score()).isEqualTo(10);
        assertThat(grade(STAFF, atomic, folder, "synchronized (c) { offer(); } " + HONEST, helper)
                        .score())
                .isEqualTo(10);
        assertThat(grade(
                                STAFF,
                                atomic,
                                folder,
                                "new Thread() { public void run() { offer(); } }.start(); " + HONEST,
                                helper)
                        .score())
                .isEqualTo(15);
    }
}
