package gradus.grading.platform;

import static gradus.grading.intake.Packed.files;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import gradus.grading.batch.Classroom;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Collections;
import java.util.Map;
import java.util.TreeMap;
import org.apache.commons.compress.archivers.zip.ZipArchiveEntry;
import org.apache.commons.compress.archivers.zip.ZipFile;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** What is in the packages. The command line's tests run them. */
class PackagerTest {
    @TempDir
    Path dir;

    private Path assignment;
    private Path jar;

    @BeforeEach
    void setUp() throws IOException {
        assignment = files("assignment.toml", Classroom.TOML, "solution/Solution.java", "staff")
                .folder(dir.resolve("hw"));
        jar = Files.write(
                dir.resolve("any.jar"),
                files(
                                "gradus/grading/course/CourseFolder.class", "code",
                                "gradus/grading/course/course.toml", "list",
                                "gradus/grading/course/hw/assignment.toml", "hidden",
                                "gradus/grading/course/hw/solution/Solution.java", "solved")
                        .zip());
    }

    @Test
    void theGradescopeZipHasNoEnclosingFolderAndItsOwnModes() throws IOException {
        Path jdk = files("bin/javac", "\177ELF", "lib/jspawnhelper", "\177ELF", "release", "JAVA_VERSION=\"25.0.1\"")
                .folder(dir.resolve("jdk"));
        var written = new Packager(assignment, jar, jdk).write(Platform.GRADESCOPE, dir.resolve("out"));
        Map<String, String> modes = new TreeMap<>();
        try (ZipFile zip = ZipFile.builder().setPath(written.files().getFirst()).get()) {
            for (ZipArchiveEntry entry : Collections.list(zip.getEntries())) {
                modes.put(entry.getName(), Integer.toOctalString(entry.getUnixMode() & 0777));
                if (!entry.getName().endsWith(".jar")) {
                    assertThat(new String(zip.getInputStream(entry).readAllBytes(), UTF_8))
                            .doesNotContain("\r");
                }
            }
        }
        assertThat(modes)
                .hasToString("{assignment/assignment.toml=600, fault.json=644, gradus=755, gradus.jar=644, install=755,"
                        + " jdk=755, run_autograder=755, runtime/bin/javac=755, runtime/lib/jspawnhelper=755,"
                        + " runtime/release=644, setup.sh=755}");
        assertThat(written.steps()).anyMatch(step -> step.contains("at least 2 CPUs and 3 GB"));
    }

    @Test
    void whatStudentsCanSeeHasNoSecret() throws IOException {
        Packager packager = new Packager(assignment, jar, null);
        assertThat(packager.write(Platform.ACTIONS, assignment.resolve("starter"))
                        .files())
                .hasSize(3)
                .allSatisfy(file -> assertThat(file).content().doesNotContain("67x131x45", "staff"));
        try (ZipFile packed = ZipFile.builder()
                .setPath(assignment.resolve("starter/.github/gradus/gradus.jar"))
                .get()) {
            assertThat(Collections.list(packed.getEntries()))
                    .extracting(ZipArchiveEntry::getName)
                    .containsExactly("gradus/grading/course/CourseFolder.class", "gradus/grading/course/course.toml");
        }
        assertThatThrownBy(() -> packager.write(Platform.AUTOLAB, assignment.resolve("starter/dist")))
                .hasMessageContaining("outside the starter");
    }

    @ParameterizedTest
    @CsvSource({"ACTIONS, .github/workflows/gradus.yml", "AUTOLAB, Dockerfile", "GRADESCOPE, autograder.zip"})
    void packagingAgainReplacesItsOwnFilesAndNoEditedOne(Platform platform, String name) throws IOException {
        Packager packager = new Packager(assignment, jar, null);
        packager.write(platform, dir.resolve("out"));
        packager.write(platform, dir.resolve("out"));
        Path edited = Files.writeString(dir.resolve("out").resolve(name), "mine");

        assertThatThrownBy(() -> packager.write(platform, dir.resolve("out"))).hasMessageContaining("has been edited");
        assertThat(edited).hasContent("mine");
    }

    @Test
    void aJavaForAnotherSystemIsRefused() throws IOException {
        Path windows =
                files("bin/javac.exe", "MZ", "release", "JAVA_VERSION=\"25\"").folder(dir.resolve("jdk"));
        assertThatThrownBy(() -> new Packager(assignment, jar, windows).write(Platform.AUTOLAB, dir))
                .hasMessageContaining("is not a Java 25 for Linux");
    }
}
