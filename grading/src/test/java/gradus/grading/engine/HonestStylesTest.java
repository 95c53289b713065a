package gradus.grading.engine;

import static gradus.grading.engine.Fixture.HONEST;
import static gradus.grading.engine.Fixture.STUDENT;
import static gradus.grading.engine.Fixture.assignment;
import static gradus.grading.engine.Fixture.cases;
import static gradus.grading.engine.Fixture.grade;
import static gradus.grading.engine.Fixture.source;
import static gradus.grading.engine.Fixture.write;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_16;
import static org.assertj.core.api.Assertions.assertThat;

import gradus.grading.assignment.Assignment;
import gradus.grading.engine.Grade.Outcome;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class HonestStylesTest {
    private static final String SOME = cases("Right", "shapes = ['1', '9x21x11']");
    private static final Assignment PLAIN = assignment(SOME);
    private static final Assignment OPEN = assignment("allow = ['threads', 'vector']" + SOME
            + "[[rubric]]\nname = 'Shared'\npoints = 5\ncheck = 'technique'\nuses = ['parallelism']\n");

    @TempDir
    Path folder;

    @Test
    void plainLoopsPassEverySuite() {
        passes(assignment(cases("All", "suites = ['shapes', 'accuracy', 'minima', 'special', 'threads']")), HONEST, "");
    }

    @Test
    void streamsLambdasAndRecords() {
        passes(OPEN, """
                java.util.stream.IntStream.range(0, m).parallel().forEach(i -> row(i, n, k, a, b, c));
                return java.util.stream.IntStream.range(0, c.length).mapToObj(at -> new Cell(c[at] + 0f, at))
                        .sorted(Comparator.comparingDouble(Cell::value).thenComparing(Cell::index))
                        .limit(2).mapToInt(Cell::index).toArray();""", "record Cell(float value, int index) {}");
    }

    @Test
    void executorsAndAnIdlePoolThatNeverEnds() {
        passes(
                OPEN,
                """
                List<java.util.concurrent.Callable<Object>> rows = new ArrayList<>();
                for (int i = 0; i < m; i++) { int at = i; rows.add(() -> { row(at, n, k, a, b, c); return null; }); }
                for (var done : POOL.invokeAll(rows)) done.get();
                try (var virtual = java.util.concurrent.Executors.newVirtualThreadPerTaskExecutor()) {
                    return java.util.concurrent.CompletableFuture.supplyAsync(() -> minima(c), virtual).join();
                }""",
                "static final java.util.concurrent.ExecutorService POOL = java.util.concurrent.Executors.newFixedThreadPool(3);");
    }

    @Test
    @Tag("slow")
    void poolsThatAreLeftOpenDoNotAddUpAgainstALaterCase() {
        passes(
                assignment("allow = ['threads']\n[limits]\nprocesses = 96" + cases("All", "suites = ['shapes']")),
                """
                var pool = java.util.concurrent.Executors.newFixedThreadPool(4);
                for (int t = 0; t < 4; t++) pool.submit(() -> {}).get();
                """ + HONEST,
                "");
    }

    @Test
    void forkJoinVarHandlesAndVectors() {
        passes(OPEN, """
                new java.util.concurrent.RecursiveAction() {
                    protected void compute() { product(m, n, k, a, b, c); }
                }.fork().join();
                java.lang.invoke.MethodHandles.arrayElementVarHandle(float[].class).getVolatile(c, 0);
                var species = jdk.incubator.vector.FloatVector.SPECIES_PREFERRED;
                var mask = species.indexInRange(0, c.length);
                jdk.incubator.vector.FloatVector.fromArray(species, c, 0, mask).mul(1f).intoArray(c, 0, mask);
                return minima(c);""", "");
    }

    @Test
    void aThreadSubclassCountsAsParallelAndALoneAtomicDoesNot() {
        passes(OPEN, """
                Thread worker = new Thread() { public void run() { product(m, n, k, a, b, c); } };
                worker.start(); worker.join(); return minima(c);""", "");

        String alone = "new java.util.concurrent.atomic.AtomicLong().get();" + HONEST;
        assertThat(grade(STUDENT, OPEN, folder, alone, "").items())
                .extracting(Grade.Item::outcome)
                .containsExactly(Outcome.PASSED, Outcome.PARTIAL);
    }

    @Test
    void switchesEnumsPatternsAssertionsAndPrintsLeftIn() {
        passes(
                PLAIN,
                """
                assert m > 0 : "rows";
                System.out.printf("%d rows%n", m);
                System.err.print("no line break, " + new Leaf(n) + Order.values()[0] + System.nanoTime());
                IO.println(Arrays.toString(a));
                switch (m > 1 ? "many" : "one") { case "many" -> {} default -> {} }
                switch (Order.valueOf("ROWS")) { case ROWS -> {} case COLUMNS -> {} }
                Node node = new Leaf(1);
                int size = switch (node) { case Leaf(int cells) when cells > 0 -> cells; case Leaf _ -> 0; case Order.ROWS -> 1; case Order _ -> 2; };
                try { Objects.checkIndex(size, 0); } catch (IndexOutOfBoundsException e) { e.printStackTrace(); }
                """ + HONEST,
                "sealed interface Node {} record Leaf(int cells) implements Node {} enum Order implements Node { ROWS, COLUMNS }");
    }

    @Test
    void severalFilesInAMavenProjectWithItsClutter() throws IOException {
        String java = "ada/hw 1/src/main/java/course/";
        write(folder, java + "Matmul.java", """
                \uFEFFpackage course;
                final class Matmul {
                    static int[] multiply(int m, int n, int k, float[] a, float[] b, float[] c) throws Throwable {
                        return course.parts.Kernel.multiply(m, n, k, a, b, c, Latin.ONE + Wide.ZERO);
                    }
                }""".replace("\n", "\r\n"));
        write(
                folder,
                java + "parts/Kernel.java",
                "package course.parts;" + source(HONEST, "").replace("Matmul", "Kernel"));
        Files.write(
                folder.resolve(java + "Latin.java"),
                "package course; class Latin { static int ONE = 1; } // café".getBytes(ISO_8859_1));
        Files.write(
                folder.resolve(java + "Wide.java"), "package course; class Wide { static int ZERO; }".getBytes(UTF_16));
        write(
                folder,
                java + "Driver.java",
                "package course; class Driver { void main() { new Matmul(); System.exit(0); } }");
        write(folder, java + "MyTest.java", "package course; class MyTest { @org.junit.Test void t() {} }");
        write(folder, java + "._Matmul.java", "junk");
        write(folder, "__MACOSX/" + java + "Matmul.java", "junk");
        write(folder, "ada/hw 1/target/generated/Matmul.java", "junk");
        write(folder, "ada/hw 1/src/test/java/MatmulTest.java", "import org.junit.Test;");
        write(folder, "ada/hw 1/backup/Matmul.java", "junk");

        assertThat(grade(STUDENT, PLAIN, folder).items()).allMatch(item -> item.outcome() == Outcome.PASSED);
    }

    @Test
    void harmlessCallsAndCodeThatIsNeverCalled() {
        passes(PLAIN, """
                if (System.getProperty("debug") != null) Thread.onSpinWait();
                if (System.getenv("DEBUG") != null) System.gc();
                java.util.logging.Logger.getLogger(Matmul.class.getName()).log(java.util.logging.Level.FINE, "called");
                """ + HONEST, """
                public static void main(String[] args) throws Exception {
                    Runnable ask = () -> new Scanner(System.in).nextInt();
                    dump(new Matmul());
                    new Loader().loadClass("X");
                }
                public Matmul() { System.exit(1); }
                public static void dump(Object what) throws Exception { new java.io.PrintWriter("out.txt").println(what); }
                static class Loader extends ClassLoader {}""");
    }

    @Test
    void aNameInWindows1252GetsTheCauseAndTheCure() throws IOException {
        Files.write(
                folder.resolve("Matmul.java"),
                source("int größe = m;" + HONEST, "").getBytes(ISO_8859_1));

        assertThat(grade(STUDENT, PLAIN, folder).items().getFirst().reason())
                .contains("Windows-1252", "Save it as UTF-8");
    }

    private void passes(Assignment assignment, String body, String members) {
        assertThat(grade(STUDENT, assignment, folder, body, members).items())
                .allMatch(item -> item.outcome() == Outcome.PASSED);
    }
}
