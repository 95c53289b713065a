package gradus.platform;

import gradus.core.BadInputException;
import gradus.core.RunFailedException;
import java.io.IOException;
import java.nio.file.FileSystemException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.attribute.FileAttribute;
import java.nio.file.attribute.PosixFileAttributeView;
import java.nio.file.attribute.PosixFileAttributes;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.List;
import java.util.Objects;

/**
 * Writes a file whole or not at all: under a temporary name in the same folder, which is then renamed. Every output of
 * Gradus is written here. Call this class for the one file that the user named, and {@link OutputFolder} for the rest.
 */
public final class AtomicFile {
    private AtomicFile() {}

    /** Fills the empty file that it is given. */
    @FunctionalInterface
    public interface Content {
        void writeTo(Path temporary) throws IOException;
    }

    /**
     * A replaced file keeps its permissions. After a failure or Ctrl-C the temporary file is gone, and an earlier
     * {@code file} is as it was.
     */
    public static void write(Path file, Content content) {
        write(file, false, content);
    }

    /** Like {@link #write(Path, Content)}, but a new file is for its owner's eyes only. */
    public static void writePrivate(Path file, Content content) {
        write(file, true, content);
    }

    static void write(Path file, boolean ownerOnly, Content content) {
        requireWritable(file);
        try {
            Path target = followLink(file);
            try (Scratch draft = Scratch.draft(target.resolveSibling(""))) {
                Path temporary = draft.path();
                // The new contents of a private file must not be open to others even while they are written.
                Files.createFile(temporary, permissions(target, ownerOnly || Files.exists(target), "rw-------"));
                content.writeTo(temporary);
                copyAccess(target, temporary);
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
            Scratch.draft(folder).close();
        } catch (IOException e) {
            throw new BadInputException(
                    file + " cannot be written in that folder (" + FileErrors.reason(e) + "). Choose another.", e);
        }
    }

    /** Refuses an output that is one of the command's inputs, under any name or link. */
    public static void requireNotAnInput(Path output, List<Path> inputs) {
        for (Path input : inputs) {
            if (Files.exists(output)
                    && Files.exists(input)
                    && FileErrors.reading(input, () -> Files.isSameFile(output, input))) {
                throw new BadInputException("Writing " + output + " would replace the input " + input
                        + ". Choose another name for the output.");
            }
        }
    }

    /** The attribute that creates a file with these permissions, if they are wanted and its file system has any. */
    static FileAttribute<?>[] permissions(Path file, boolean wanted, String permissions) {
        return wanted && file.getFileSystem().supportedFileAttributeViews().contains("posix")
                ? new FileAttribute<?>[] {
                    PosixFilePermissions.asFileAttribute(PosixFilePermissions.fromString(permissions))
                }
                : new FileAttribute<?>[0];
    }

    private static void copyAccess(Path from, Path to) throws IOException {
        PosixFileAttributeView view = Files.getFileAttributeView(to, PosixFileAttributeView.class);
        if (view == null || !Files.exists(from)) {
            return;
        }
        PosixFileAttributes earlier = Files.readAttributes(from, PosixFileAttributes.class);
        try {
            view.setPermissions(earlier.permissions());
            view.setGroup(earlier.group());
            view.setOwner(earlier.owner());
        } catch (FileSystemException notAllowed) {
            // Only root may give a file away, and a FAT drive has no permissions to keep.
        }
    }

    /** Renaming over a symbolic link would replace the link, not the file that it names. */
    private static Path followLink(Path file) throws IOException {
        return Files.exists(file) ? file.toRealPath() : file.toAbsolutePath();
    }
}
