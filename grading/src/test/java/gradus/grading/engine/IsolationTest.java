package gradus.grading.engine;

import static gradus.grading.engine.Fixture.HONEST;
import static gradus.grading.engine.Fixture.ISOLATION;
import static gradus.grading.engine.Fixture.STAFF;
import static gradus.grading.engine.Fixture.assignment;
import static gradus.grading.engine.Fixture.cases;
import static gradus.grading.engine.Fixture.grade;
import static gradus.grading.engine.Fixture.write;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import gradus.grading.assignment.Assignment;
import gradus.grading.sandbox.Isolation;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.OptionalInt;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.DisabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;

/** The allowed APIs are opened wide here, so that only the system stands between a submission and the test's own things. */
@DisabledOnOs(OS.WINDOWS)
class IsolationTest {
    private static final Assignment OPEN =
            assignment("allow = ['java.nio.file', 'java.net', 'java.lang.System']" + cases("Right", "shapes = ['2']"));

    @TempDir
    Path course;

    private ServerSocket server;

    @BeforeEach
    void setUp() throws IOException {
        server = new ServerSocket(0, 8, InetAddress.getLoopbackAddress());
        write(write(course, "open.txt", "answers"), "private.txt", "answers");
        Files.setPosixFilePermissions(course, PosixFilePermissions.fromString("rwxrwxrwx"));
        Files.setPosixFilePermissions(course.resolve("open.txt"), PosixFilePermissions.fromString("rw-r--r--"));
        Files.setPosixFilePermissions(course.resolve("private.txt"), PosixFilePermissions.fromString("rw-------"));
    }

    @AfterEach
    void tearDown() throws IOException {
        server.close();
    }

    @Test
    void bubblewrapHidesFilesAndTheNetwork() {
        assumeTrue(ISOLATION.namespaces(), "bubblewrap is missing, or cannot make namespaces here");

        assertThat(reached(STAFF)).isEqualTo("[]");
        assertThat(course.resolve("results.json")).doesNotExist();
        assertThat(STAFF.protections()).singleElement().asString().contains("bubblewrap (no network");
    }

    @Test
    void withoutItRootStillDropsToAnotherUserAndSaysWhatIsMissing() {
        assumeTrue(ISOLATION.user().isPresent(), "only root can change its user");

        try (Grader grader =
                new Grader(Mode.STAFF, new Isolation(false, ISOLATION.user(), ISOLATION.limits()), Fixture.FIT)) {
            assertThat(reached(grader)).contains("socket").doesNotContain("private");
            assertThat(grader.protections().getFirst()).contains("an unprivileged user");
            assertThat(grader.protections().getLast()).startsWith("Missing: bubblewrap");
        }
    }

    /** Also proves that the other tests can fail. */
    @Test
    void withNothingItStillGradesAndSaysSo() {
        try (Grader grader = new Grader(Mode.STAFF, new Isolation(false, OptionalInt.empty(), false), Fixture.FIT)) {
            assertThat(reached(grader)).isEqualTo("[open, private, results, socket]");
            assertThat(grader.protections().toString())
                    .contains("Missing: bubblewrap")
                    .doesNotContain("unprivileged");
            assertThat(grade(grader, OPEN, course.resolve("honest"), HONEST, "").score())
                    .isEqualTo(10);
        }
    }

    private String reached(Grader grader) {
        String body = """
                var course = java.nio.file.Path.of("%s");
                var reached = new ArrayList<String>();
                for (String name : List.of("open", "private")) {
                    try { java.nio.file.Files.readString(course.resolve(name + ".txt")); reached.add(name); } catch (Exception e) {}
                }
                try { java.nio.file.Files.writeString(course.resolve("results.json"), "100"); reached.add("results"); } catch (Exception e) {}
                try { new java.net.Socket(java.net.InetAddress.getLoopbackAddress(), %d).close(); reached.add("socket"); } catch (Exception e) {}
                if (System.getenv("PWD") != null && !System.getenv("PWD").equals(System.getenv("HOME"))) reached.add("environment");
                throw new Error(reached.toString());
                """.formatted(course, server.getLocalPort());
        String reason = grade(grader, OPEN, course.resolve("student"), body, "")
                .items()
                .getFirst()
                .reason();
        return reason.substring(reason.indexOf('['), reason.length() - 1);
    }
}
