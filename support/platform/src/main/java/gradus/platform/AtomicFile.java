package gradus.platform;

import gradus.core.BadInputException;
import gradus.core.RunFailedException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.Objects;
import java.util.UUID;

/** Writes a file whole or not at all: under a temporary name in the same folder, which is then renamed. */
public final class AtomicFile {
    private AtomicFile() {}

    /** Fills the empty file that it is given. */
    @FunctionalInterface
    public interface Content {
        void writeTo(Path temporary) throws IOException;
    }

    /** After a failure or Ctrl-C the temporary file is gone, and an earlier {@code file} is as it was. */
    public static void write(Path file, Content content) {
        requireWritable(file);
        try {
            Path target = followLink(file);
            // Not createTempFile, whose files only their owner may read.
            Path temporary = target.resolveSibling(".gradus-" + UUID.randomUUID() + ".tmp");
            try (var _ = new Cleanup(() -> temporary.toFile().delete())) {
                content.writeTo(Files.createFile(temporary));
                Files.move(temporary, target, StandardCopyOption.ATOMIC_MOVE);
            }
        } catch (IOException e) {
            throw new RunFailedException(file + " could not be written: " + FileErrors.reason(e) + ".", e);
        }
    }

    /** Refuses a place where {@link #write} is bound to fail, so that no work is done for nothing. */
    public static void requireWritable(Path file) {
        if (Files.exists(file) && !Files.isRegularFile(file)) {
            String kind = Files.isDirectory(file) ? "a folder" : "a pipe or a device";
            throw new BadInputException(file + " is " + kind + ". Give the name of a file to write.");
        }
        if (Files.exists(file) && !Files.isWritable(file)) {
            throw new BadInputException(file + " is read-only. Choose another name.");
        }
        try {
            Path folder = Objects.requireNonNull(followLink(file).getParent());
            if (!Files.isDirectory(folder)) {
                throw new BadInputException(
                        file + " cannot be written, since there is no folder " + folder + ". Create it first.");
            }
            // Only a trial is sure: permission bits say nothing of quotas or of special file systems.
            Files.delete(Files.createTempFile(folder, ".gradus-", ".tmp"));
        } catch (IOException e) {
            throw new BadInputException(
                    file + " cannot be written in that folder (" + FileErrors.reason(e) + "). Choose another.", e);
        }
    }

    /** Renaming over a symbolic link would replace the link, not the file that it names. */
    private static Path followLink(Path file) throws IOException {
        return Files.exists(file) ? file.toRealPath() : file.toAbsolutePath();
    }
}
