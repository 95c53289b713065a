package gradus.platform;

import static java.nio.file.StandardOpenOption.READ;
import static java.nio.file.StandardOpenOption.WRITE;

import java.io.IOException;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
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

    /** Opens, maps and closes a file. */
    public static MemorySegment map(Path path, long bytes, Arena arena) throws IOException {
        try (MappedFile file = new MappedFile(path)) {
            return file.map(bytes, arena);
        }
    }

    /** The first so many bytes, until the arena closes. A shorter file grows. */
    public MemorySegment map(long bytes, Arena arena) throws IOException {
        // A page gets its room only when it is first written, and by then a full disk can only crash the writer.
        Scratch.requireRoom(folder, bytes - channel.size());
        return channel.map(FileChannel.MapMode.READ_WRITE, 0, bytes, arena);
    }

    @Override
    public void close() throws IOException {
        channel.close();
    }
}
