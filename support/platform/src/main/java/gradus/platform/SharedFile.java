package gradus.platform;

import gradus.core.Memory;
import gradus.core.RunFailedException;
import java.io.IOException;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * The name of a file through which processes share memory. Only its user can open it. Remove the name once all have
 * mapped the file, and the system frees it when the last one ends. A name left by a killed process goes in a later
 * {@link #create}.
 */
public final class SharedFile implements AutoCloseable {
    private static final String PREFIX = "gradus-ep-";
    private static final Pattern NAME = Pattern.compile(PREFIX + "(\\d{1,18})-\\d+");

    /** Younger files are left alone, since their creator may be alive in a container whose processes are hidden. */
    private static final Duration STALE_AFTER = Duration.ofMinutes(10);

    private final Path path;
    private final Cleanup cleanup;

    private SharedFile(Path path) {
        this.path = path;
        this.cleanup = new Cleanup(() -> unlink(path));
    }

    /** /dev/shm, or the temporary folder on a system without one. */
    public static Path defaultFolder() {
        Path shm = Path.of("/dev/shm");
        return Files.isWritable(shm) ? shm : Path.of(System.getProperty("java.io.tmpdir"));
    }

    /** An empty file; or a refusal of {@code what}, unless the folder has room for so many bytes. */
    public static SharedFile create(Path folder, String what, long bytes, String cure) {
        try {
            sweep(folder);
            Memory.require(what, bytes, Files.getFileStore(folder).getUsableSpace(), folder.toString(), cure);
            // A temporary file is made for its owner alone, under a name that nobody can prepare.
            return new SharedFile(Files.createTempFile(
                    folder, PREFIX + ProcessHandle.current().pid() + "-", ""));
        } catch (IOException e) {
            throw failure(folder, e);
        }
    }

    public static RunFailedException failure(Path folder, IOException cause) {
        return new RunFailedException(
                "Cannot create shared memory in " + folder + " (" + cause + "). Use another folder.", cause);
    }

    public Path path() {
        return path;
    }

    /** Removes the name if it is still there. */
    @Override
    public void close() {
        cleanup.close();
    }

    private static void sweep(Path folder) throws IOException {
        long cutoff = System.currentTimeMillis() - STALE_AFTER.toMillis();
        try (DirectoryStream<Path> files = Files.newDirectoryStream(folder, PREFIX + "*")) {
            for (Path file : files) {
                Matcher name = NAME.matcher(String.valueOf(file.getFileName()));
                if (name.matches()
                        && file.toFile().lastModified() < cutoff
                        && ProcessHandle.of(Long.parseLong(name.group(1))).isEmpty()) {
                    unlink(file);
                }
            }
        }
    }

    public static void unlink(Path path) {
        try {
            Files.deleteIfExists(path);
        } catch (IOException refused) {
            // It is another user's, or the system cannot unlink a mapped file; the creator's close tries again.
        }
    }
}
