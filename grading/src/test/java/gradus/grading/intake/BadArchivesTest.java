package gradus.grading.intake;

import static gradus.grading.intake.Packed.files;
import static gradus.grading.intake.Packed.solutions;
import static java.nio.ByteOrder.LITTLE_ENDIAN;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.params.provider.Arguments.argumentSet;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Map;
import java.util.Random;
import java.util.stream.Stream;
import org.apache.commons.compress.archivers.tar.TarArchiveEntry;
import org.apache.commons.compress.archivers.tar.TarConstants;
import org.apache.commons.compress.archivers.zip.UnixStat;
import org.apache.commons.compress.archivers.zip.ZipArchiveEntry;
import org.apache.commons.compress.archivers.zip.ZipArchiveOutputStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.DisabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

/** A bad archive costs its own student a grade, and nobody else anything. */
class BadArchivesTest {
    private static final int FLAGS = 8;
    private static final int CHECKSUM = 16;
    private static final int SIZE = 24;

    @TempDir
    Path dir;

    static Stream<Arguments> archives() throws IOException {
        byte[] good = files("Solution.java", "x".repeat(1000)).zip();
        byte[] tar = files("Solution.java", "x".repeat(1000)).tarGz();
        byte[] nested = good;
        for (int depth = 0; depth < 3; depth++) {
            nested = files("again.zip", nested).zip();
        }
        Packed many = files("Solution.java", "");
        for (int i = 0; i <= 10_000; i++) {
            many.and("f" + i, "");
        }
        Packed longNames = files("Solution.java", "");
        for (int i = 0; i < 40; i++) {
            longNames.and("f".repeat(60_000) + i, "");
        }
        return Stream.of(
                argumentSet("dots", files("a/../../Solution.java", "").zip(), "leads out of its folder"),
                argumentSet("backslashes", files("..\\Solution.java", "").zip(), "leads out of its folder"),
                argumentSet("absolute", files("/Solution.java", "").tarGz(), "leads out of its folder"),
                argumentSet("drive", files("C:\\Solution.java", "").zip(), "leads out of its folder"),
                argumentSet("zip link", zipWithLink(), "no source file"),
                argumentSet("tar link", header("Solution.java", TarConstants.LF_SYMLINK, 0), "no source file"),
                argumentSet("hard link", header("Solution.java", TarConstants.LF_LINK, 0), "no source file"),
                argumentSet("zip bomb", patched(good, SIZE, Integer.MAX_VALUE), "more than 2 MB"),
                argumentSet("understated size", patched(good, SIZE, 10), "damaged"),
                argumentSet("tar bomb", header("zeros", TarConstants.LF_NORMAL, 1L << 32), "more than 200 MB"),
                argumentSet("endless name", header("name", TarConstants.LF_GNUTYPE_LONGNAME, 90_000), "damaged"),
                argumentSet("many in a zip", many.zip(), "too many files"),
                argumentSet("many in a tar", many.tarGz(), "too many files"),
                argumentSet("huge index", longNames.zip(), "too many files"),
                argumentSet("deep", nested, "nested more than 3 deep"),
                argumentSet("password", patched(good, FLAGS, 0x8_0001), "password"),
                argumentSet("flipped bits", patched(good, CHECKSUM, 1), "damaged"),
                argumentSet("half a zip", Arrays.copyOf(good, good.length / 2), "cut short"),
                argumentSet("half a tar", Arrays.copyOf(tar, tar.length / 2), "cut short"),
                argumentSet("empty file", new byte[0], "not a zip"),
                argumentSet("renamed rar", "Rar!".getBytes(ISO_8859_1), "not a zip"));
    }

    @ParameterizedTest
    @MethodSource("archives")
    void isItsStudentsFailure(byte[] archive, String reason) throws IOException {
        Packed export = files("ann.zip", archive, "bo/Solution.java", "bo");
        Map<String, String> found = solutions(Files.write(dir.resolve("class.zip"), export.zip()));
        assertThat(found).hasSize(2).containsEntry("bo", "bo");
        assertThat(found.get("ann")).startsWith("refused: ").contains(reason);
        assertThat(dir.toFile().list()).containsExactly("class.zip");
    }

    @Test
    void aPathThatClimbsIntoAnotherStudentsFolderChangesNothingThere() throws IOException {
        Packed export = files("bo/Solution.java", "bo", "ann/../bo/Solution.java", "forged");
        Map<String, String> found = solutions(Files.write(dir.resolve("class.zip"), export.zip()));
        assertThat(found).containsEntry("bo", "bo");
        assertThat(found.get("ann")).contains("leads out");
    }

    @Test
    void randomDamageNeverEscapesAsAnException() throws IOException {
        Packed work = files("src/Solution.java", "the text");
        Random random = new Random(1);
        for (int round = 0; round < 300; round++) {
            byte[] archive = round % 2 == 0 ? work.zip() : work.tarGz();
            archive[random.nextInt(archive.length)] = (byte) random.nextInt();
            assertThat(solutions(Files.write(dir.resolve("ann.zip"), archive)).get("ann"))
                    .matches("the text|refused: .*|");
        }
    }

    @Test
    @DisabledOnOs(value = OS.WINDOWS, disabledReason = "making links needs a privilege")
    void linksInFoldersAreNotFollowed() throws IOException {
        files("staff/Solution.java", "secret", "class/ann/pom.xml", "", "class/bo/pom.xml", "")
                .folder(dir);
        Files.createSymbolicLink(dir.resolve("class/ann/Solution.java"), dir.resolve("staff/Solution.java"));
        Files.createSymbolicLink(dir.resolve("class/bo/src"), dir.resolve("staff"));
        Files.createSymbolicLink(dir.resolve("class/cy"), dir.resolve("staff"));
        assertThat(Packed.read(ExportLayout.AUTO, dir.resolve("class")))
                .hasSize(3)
                .allSatisfy(submission -> {
                    assertThat(submission.content()).isInstanceOf(Submission.Refused.class);
                    assertThat(submission.remarks().getFirst()).contains("is a link");
                });
    }

    /** Changes a field of the first entry in the table of contents. */
    private static byte[] patched(byte[] zip, int field, int value) {
        int entry = new String(zip, ISO_8859_1).indexOf("PK\1\2");
        byte[] copy = zip.clone();
        ByteBuffer.wrap(copy).order(LITTLE_ENDIAN).putInt(entry + field, value);
        return copy;
    }

    private static byte[] header(String name, byte type, long size) {
        TarArchiveEntry entry = new TarArchiveEntry(name, type);
        entry.setSize(size);
        byte[] tar = new byte[100_000];
        entry.writeEntryHeader(tar);
        return tar;
    }

    private static byte[] zipWithLink() throws IOException {
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        try (ZipArchiveOutputStream zip = new ZipArchiveOutputStream(bytes)) {
            ZipArchiveEntry link = new ZipArchiveEntry("Solution.java");
            link.setUnixMode(UnixStat.LINK_FLAG | UnixStat.DEFAULT_LINK_PERM);
            zip.putArchiveEntry(link);
            zip.write("../solution/Solution.java".getBytes(ISO_8859_1));
            zip.closeArchiveEntry();
        }
        return bytes.toByteArray();
    }
}
