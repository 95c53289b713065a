package gradus.grading.intake;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.charset.Charset;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.zip.GZIPOutputStream;
import java.util.zip.ZipEntry;
import java.util.zip.ZipOutputStream;
import org.apache.commons.compress.archivers.tar.TarArchiveEntry;
import org.apache.commons.compress.archivers.tar.TarArchiveOutputStream;

/** Some files, which can be saved as a folder, a zip or a tar.gz. */
public final class Packed {
    static final String NOTHING = "refused: There is no source file. Hand in Solution.java, alone or in a zip.";

    private final Map<String, byte[]> files = new LinkedHashMap<>();

    /** Names alternate with contents, which are text or bytes. */
    public static Packed files(Object... namesAndContents) {
        Packed packed = new Packed();
        for (int i = 0; i < namesAndContents.length; i += 2) {
            packed.and((String) namesAndContents[i], namesAndContents[i + 1]);
        }
        return packed;
    }

    public Packed and(String name, Object content) {
        files.put(
                name,
                content instanceof byte[] bytes ? bytes : content.toString().getBytes(UTF_8));
        return this;
    }

    public Path folder(Path folder) throws IOException {
        for (var file : files.entrySet()) {
            Files.createDirectories(folder.resolve(file.getKey()).getParent());
            Files.write(folder.resolve(file.getKey()), file.getValue());
        }
        return folder;
    }

    public byte[] zip() throws IOException {
        return zip(UTF_8);
    }

    byte[] zip(Charset names) throws IOException {
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        try (ZipOutputStream zip = new ZipOutputStream(bytes, names)) {
            for (var file : files.entrySet()) {
                zip.putNextEntry(new ZipEntry(file.getKey()));
                zip.write(file.getValue());
            }
        }
        return bytes.toByteArray();
    }

    public byte[] tarGz() throws IOException {
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        try (var tar = new TarArchiveOutputStream(new GZIPOutputStream(bytes), UTF_8.name())) {
            tar.setLongFileMode(TarArchiveOutputStream.LONGFILE_GNU);
            for (var file : files.entrySet()) {
                TarArchiveEntry entry = new TarArchiveEntry(file.getKey(), true);
                entry.setSize(file.getValue().length);
                tar.putArchiveEntry(entry);
                tar.write(file.getValue());
                tar.closeArchiveEntry();
            }
        }
        return bytes.toByteArray();
    }

    static List<Submission> read(ExportLayout layout, Path... paths) {
        return new Intake(
                        new Deliverables(List.of("Solution.java"), List.of()),
                        new Starter(new TreeMap<>()),
                        layout,
                        List.of(),
                        _ -> {})
                .read(List.of(paths));
    }

    /** For each student, the text of their Solution.java or else why there is none. */
    static Map<String, String> solutions(Path... paths) {
        Map<String, String> solutions = new TreeMap<>();
        for (Submission submission : read(ExportLayout.AUTO, paths)) {
            String text = switch (submission.content()) {
                case Submission.Sources(var sources) ->
                    String.join(
                            " + ",
                            sources.keySet().stream()
                                    .filter(path -> ("/" + path).endsWith("/Solution.java"))
                                    .map(path -> new String(sources.get(path), UTF_8))
                                    .toList());
                case Submission.Refused(String reason) -> "refused: " + reason;
                case Submission.Unreadable(String reason) -> "unreadable: " + reason;
            };
            solutions.merge(submission.student().label(), text, (first, second) -> first + " | " + second);
        }
        return solutions;
    }

    /** As a folder, a zip, a tar.gz and a zip in a zip. */
    static void assertEveryForm(Path dir, Packed export, Map<String, String> expected) throws IOException {
        Path wrapped =
                files("export.zip", files("download.zip", export.zip()).zip()).folder(dir.resolve("wrapped"));
        assertThat(solutions(export.folder(dir.resolve("export")))).isEqualTo(expected);
        assertThat(solutions(Files.write(dir.resolve("export.zip"), export.zip())))
                .isEqualTo(expected);
        assertThat(solutions(Files.write(dir.resolve("export.tar.gz"), export.tarGz())))
                .isEqualTo(expected);
        assertThat(solutions(wrapped.resolve("export.zip"))).isEqualTo(expected);
    }
}
