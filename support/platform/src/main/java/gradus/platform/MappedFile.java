package gradus.platform;

import static java.nio.file.StandardOpenOption.READ;
import static java.nio.file.StandardOpenOption.WRITE;

import java.io.IOException;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Path;

/** A file through which processes share memory. The memory outlives this object, and the file's name too. */
public final class MappedFile implements AutoCloseable {
    private final Path folder;
    private final FileChannel channel;

    /** Holds an existing file open, so that it stays the same file whatever another process does to its name. */
    public MappedFile(Path path) throws IOException {
        folder = path.toAbsolutePath().resolveSibling("");
        channel = FileChannel.open(path, READ, WRITE);
    }

    /** Opens, maps and closes a file. A shorter file grows, and its pages take room only when they are written. */
    public static MemorySegment map(Path path, long bytes, Arena arena) throws IOException {
        try (MappedFile file = new MappedFile(path)) {
            TemporarySpace.requireRoom(file.folder, bytes - file.channel.size());
            return file.channel.map(FileChannel.MapMode.READ_WRITE, 0, bytes, arena);
        }
    }

    /** The first so many bytes. The file takes its room now, since a full disk would later crash whoever wrote a page. */
    public MemorySegment reserveAndMap(long bytes, Arena arena) throws IOException {
        TemporarySpace.requireRoom(folder, bytes - channel.size());
        ByteBuffer zeros = ByteBuffer.allocate(1 << 20);
        for (long size = channel.size(); size < bytes; ) {
            size += channel.write(zeros.clear().limit((int) Math.min(zeros.capacity(), bytes - size)), size);
        }
        return channel.map(FileChannel.MapMode.READ_WRITE, 0, bytes, arena);
    }

    @Override
    public void close() throws IOException {
        channel.close();
    }
}
