package gradus.platform;

import static java.util.Objects.requireNonNull;

import gradus.core.BadInputException;
import gradus.core.Words;
import java.io.EOFException;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.AccessDeniedException;
import java.nio.file.FileSystemException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.zip.ZipException;
import org.apache.commons.io.function.IOSupplier;

/** Puts trouble with files into a user's words. */
public final class FileErrors {
    private static final int QUOTED_CHARACTERS = 40;

    private FileErrors() {}

    /** Refuses all but an ordinary file: the readers need its length, and read text twice. */
    public static void requireFile(Path file) {
        if (Files.isDirectory(file)) {
            throw new BadInputException(file + " is a folder. Give the name of a file.");
        }
        if (Files.exists(file) && !Files.isRegularFile(file)) {
            throw new BadInputException(file + " is a pipe or a device. Save its contents to a file first.");
        }
    }

    /** Does the work, and refuses the file if it cannot be read. */
    public static <T> T reading(Path file, IOSupplier<T> work) {
        try {
            return work.get();
        } catch (IOException e) {
            throw unreadable(file, e);
        } catch (UncheckedIOException e) {
            throw unreadable(file, requireNonNull(e.getCause()));
        }
    }

    /** All of an ordinary file. One of more than so many bytes is refused with its name and {@code tooLarge}. */
    public static byte[] readAtMost(Path file, long bytes, String tooLarge) {
        requireFile(file);
        if (reading(file, () -> Files.size(file)) > bytes) {
            throw new BadInputException(file + " " + tooLarge);
        }
        return reading(file, () -> Files.readAllBytes(file));
    }

    public static BadInputException unreadable(Path file, IOException cause) {
        return new BadInputException(file + " cannot be read: " + reason(cause) + ".", cause);
    }

    /** A piece of a file, made short and safe to print. */
    public static String quote(String text) {
        String shown = text.length() > QUOTED_CHARACTERS ? text.substring(0, QUOTED_CHARACTERS) + "..." : text;
        return "'" + Words.printable(shown) + "'";
    }

    public static String reason(IOException failure) {
        return switch (failure) {
            case NoSuchFileException _ -> "no such file";
            case AccessDeniedException _ -> "permission denied";
            case FileSystemException e when e.getReason() != null -> e.getReason();
            case EOFException _, ZipException _ -> "it is truncated or damaged";
            default -> String.valueOf(failure.getMessage());
        };
    }
}
