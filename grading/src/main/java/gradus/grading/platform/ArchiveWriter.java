package gradus.grading.platform;

import static java.nio.charset.StandardCharsets.UTF_8;

import gradus.platform.OutputFolder;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.apache.commons.compress.archivers.tar.TarArchiveEntry;
import org.apache.commons.compress.archivers.tar.TarArchiveOutputStream;
import org.apache.commons.compress.archivers.zip.UnixStat;
import org.apache.commons.compress.archivers.zip.ZipArchiveEntry;
import org.apache.commons.compress.archivers.zip.ZipArchiveOutputStream;
import org.apache.commons.io.FilenameUtils;
import org.apache.commons.io.IOUtils;
import org.apache.commons.io.function.IOConsumer;

/** Writes files, a zip or a tar for a Linux machine. Modes and line ends are set here, and never taken from the instructor's own system. */
public final class ArchiveWriter {
    public static final int PLAIN = 0644;
    static final int EXECUTABLE = 0755;
    static final int PRIVATE = 0600;

    private record Member(String name, int mode, long size, IOConsumer<OutputStream> content) {}

    private final List<Member> members = new ArrayList<>();

    ArchiveWriter text(String name, int mode, String text) {
        return bytes(name, mode, text.replace("\r\n", "\n").getBytes(UTF_8));
    }

    public ArchiveWriter bytes(String name, int mode, byte[] bytes) {
        members.add(new Member(name, mode, bytes.length, out -> out.write(bytes)));
        return this;
    }

    /** The resource of this package that has the last part of the name. */
    ArchiveWriter resource(String name, int mode) throws IOException {
        String resource = "/gradus/grading/platform/" + FilenameUtils.getName(name);
        return text(name, mode, IOUtils.resourceToString(resource, UTF_8));
    }

    ArchiveWriter file(String name, int mode, Path file) throws IOException {
        members.add(new Member(name, mode, Files.size(file), out -> Files.copy(file, out)));
        return this;
    }

    List<Path> writeFiles(OutputFolder folder) {
        List<String> names = members.stream().map(Member::name).toList();
        folder.requireWritable(names);
        for (Member member : members) {
            folder.write(member.name, temporary -> {
                try (OutputStream out = Files.newOutputStream(temporary)) {
                    member.content.accept(out);
                }
            });
        }
        return names.stream().map(folder::resolve).toList();
    }

    public Path writeZip(OutputFolder into, String name) {
        into.write(name, temporary -> {
            try (ZipArchiveOutputStream zip = new ZipArchiveOutputStream(temporary)) {
                for (Member member : members) {
                    ZipArchiveEntry entry = new ZipArchiveEntry(member.name);
                    entry.setUnixMode(UnixStat.FILE_FLAG | member.mode);
                    entry.setSize(member.size);
                    zip.putArchiveEntry(entry);
                    member.content.accept(zip);
                    zip.closeArchiveEntry();
                }
            }
        });
        return into.resolve(name);
    }

    Path writeTar(OutputFolder into, String name, String folder) {
        into.write(name, temporary -> {
            try (var tar = new TarArchiveOutputStream(Files.newOutputStream(temporary), UTF_8.name())) {
                tar.setLongFileMode(TarArchiveOutputStream.LONGFILE_POSIX);
                for (Member member : members) {
                    TarArchiveEntry entry = new TarArchiveEntry(folder + "/" + member.name);
                    entry.setMode(member.mode);
                    entry.setSize(member.size);
                    tar.putArchiveEntry(entry);
                    member.content.accept(tar);
                    tar.closeArchiveEntry();
                }
            }
        });
        return into.resolve(name);
    }
}
