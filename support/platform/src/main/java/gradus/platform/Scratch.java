package gradus.platform;

import java.io.File;
import java.nio.file.Files;
import java.nio.file.Path;

/** Temporary folders. */
public final class Scratch {
    private Scratch() {}

    /** Removes all that it can, and follows no link. Several processes may do so at once. */
    public static void delete(Path path) {
        File[] entries = Files.isSymbolicLink(path) ? null : path.toFile().listFiles();
        for (File entry : entries == null ? new File[0] : entries) {
            delete(entry.toPath());
        }
        path.toFile().delete();
    }
}
