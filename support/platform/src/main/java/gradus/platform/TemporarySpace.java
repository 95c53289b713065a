package gradus.platform;

import gradus.core.Memory;
import gradus.core.UnavailableException;
import java.io.File;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Optional;
import java.util.stream.Stream;

/** The two places for temporary files, and what to say when one is full. */
public final class TemporarySpace {
    /** Java ignores TMPDIR, which is how every other program is told where to put temporary files. */
    public static final Path FOLDER = isJavaOptionSet()
            ? Path.of(System.getProperty("java.io.tmpdir"))
            : writableOr(System.getenv().getOrDefault("TMPDIR", "/tmp"), Path.of("/tmp"));

    /** /dev/shm, or the temporary folder on a system without one. */
    public static final Path SHARED_MEMORY = writableOr("/dev/shm", FOLDER);

    private TemporarySpace() {}

    /** Refuses to go on unless so many more bytes fit in the folder. */
    public static void requireRoom(Path folder, long bytes) {
        long free = free(folder);
        if (bytes > free) {
            Path place = Stream.of(FOLDER, SHARED_MEMORY)
                    .filter(folder::startsWith)
                    .findFirst()
                    .orElse(folder);
            throw new UnavailableException("Gradus needs " + Memory.describe(bytes) + " for temporary files, but "
                    + place + " has " + Memory.describe(free) + " free. " + cure(folder));
        }
    }

    /** The likely cause of an {@link InternalError} from mapped memory: its file found no room for a page. */
    public static Optional<UnavailableException> explain(Throwable failure) {
        if (!(failure instanceof InternalError)
                || !String.valueOf(failure.getMessage()).contains("unsafe memory access")) {
            return Optional.empty();
        }
        Path fuller = free(SHARED_MEMORY) < free(FOLDER) ? SHARED_MEMORY : FOLDER;
        return Optional.of(new UnavailableException(
                "A file in memory could not be read or written, most likely because " + fuller
                        + " filled up. It now has " + Memory.describe(free(fuller)) + " free. " + cure(fuller),
                failure));
    }

    public static long free(Path folder) {
        return folder.toFile().getUsableSpace();
    }

    /** What to do about a folder that is full. */
    public static String cure(Path folder) {
        if (folder.startsWith(FOLDER)) {
            return "Make room there, or choose another folder by setting "
                    + (isJavaOptionSet() ? "JAVA_OPTS=-Djava.io.tmpdir=FOLDER" : "TMPDIR=FOLDER")
                    + " in the environment.";
        }
        return folder.startsWith(SHARED_MEMORY)
                ? "Make room there, or enlarge it (Docker: --shm-size)."
                : "Make room there, or use another folder.";
    }

    private static boolean isJavaOptionSet() {
        return !System.getProperty("java.io.tmpdir").equals("/tmp");
    }

    private static Path writableOr(String folder, Path otherwise) {
        return new File(folder).isDirectory() && Files.isWritable(Path.of(folder))
                ? Path.of(folder).toAbsolutePath()
                : otherwise;
    }
}
