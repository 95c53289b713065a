package gradus.platform;

import gradus.core.BadInputException;
import java.io.EOFException;
import java.io.IOException;
import java.nio.file.AccessDeniedException;
import java.nio.file.FileSystemException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.zip.ZipException;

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

    public static BadInputException unreadable(Path file, IOException cause) {
        return new BadInputException(file + " cannot be read: " + reason(cause) + ".", cause);
    }

    /** A piece of a file, made short and safe to print. */
    public static String quote(String text) {
        String shown = text.length() > QUOTED_CHARACTERS ? text.substring(0, QUOTED_CHARACTERS) + "..." : text;
        return "'" + shown.replaceAll("\\p{Cc}", " ") + "'";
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
