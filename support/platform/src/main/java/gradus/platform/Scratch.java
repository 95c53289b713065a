package gradus.platform;

import static java.nio.file.LinkOption.NOFOLLOW_LINKS;
import static java.nio.file.StandardOpenOption.CREATE_NEW;
import static java.nio.file.StandardOpenOption.WRITE;

import gradus.core.Memory;
import gradus.core.UnavailableException;
import java.io.File;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.channels.OverlappingFileLockException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.UserPrincipal;
import java.security.SecureRandom;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * A temporary folder or file that only its user can open. It goes when it is closed, or on Ctrl-C.
 *
 * <p>A killed process can delete nothing, so a later run does. Beside each scratch path lies a lock file, which the
 * creator keeps locked. The system releases the lock when the creator dies, so a free lock marks a leftover. A process
 * id could not: ids are reused, and containers that share a folder cannot see each other's processes.
 */
public final class Scratch implements AutoCloseable {
    /** Enough for sources, classes and logs. Whoever needs more asks {@link TemporarySpace#requireRoom}. */
    private static final long FOLDER_BYTES = 1_000_000;

    private static final String LOCK = ".lock";
    private static final Pattern LOCK_NAME = Pattern.compile("\\.?gradus-[a-z]+-\\d+-\\d+\\.lock");

    /** The names of this JVM's own lock files. Opening and closing one again would release its lock. */
    private static final Set<String> HELD = ConcurrentHashMap.newKeySet();

    private final Path path;
    private final Cleanup cleanup;

    private Scratch(Path lockFile, FileChannel lock) {
        path = guardedBy(lockFile);
        HELD.add(lockFile.toFile().getName());
        cleanup = new Cleanup(() -> release(lockFile, lock));
    }

    /** An empty folder in the temporary folder. The purpose is one word in lower case. */
    public static Scratch folder(String purpose) {
        return folder(TemporarySpace.FOLDER, purpose);
    }

    public static Scratch folder(Path parent, String purpose) {
        return create(parent, purpose, true);
    }

    /** An empty file. If the folder has no room for so many bytes, this refuses {@code what}, and gives the cure. */
    public static Scratch file(Path parent, String purpose, String what, long bytes, String cure) {
        Scratch file = create(parent, purpose, false);
        String cures = cure + " " + TemporarySpace.cure(parent);
        return Cleanup.onFailure(file::close, () -> {
            Memory.require(what, bytes, TemporarySpace.free(parent), parent.toString(), cures);
            return file;
        });
    }

    /**
     * A hidden name in {@code parent} with nothing there yet, for a file or folder that will be renamed into place once it
     * is complete.
     */
    public static synchronized Scratch draft(Path parent) throws IOException {
        clearLeftovers(parent);
        return claim(parent, ".gradus-draft");
    }

    /** Deletes what killed runs of this user have left in the two usual places. */
    public static void clearLeftovers() {
        Stream.of(TemporarySpace.FOLDER, TemporarySpace.SHARED_MEMORY)
                .distinct()
                .forEach(Scratch::clearLeftovers);
    }

    /** Deletes a scratch path and then its lock file. Any process may, and several at once. */
    public static void discard(Path path) {
        delete(path);
        if (!Files.exists(path, NOFOLLOW_LINKS)) {
            new File(path + LOCK).delete();
        }
    }

    /** Deletes all that it can of a file or folder, and follows no link. */
    public static void delete(Path path) {
        File[] entries = Files.isSymbolicLink(path) ? null : path.toFile().listFiles();
        for (File entry : entries == null ? new File[0] : entries) {
            delete(entry.toPath());
        }
        path.toFile().delete();
    }

    public Path path() {
        return path;
    }

    @Override
    public void close() {
        cleanup.close();
    }

    private static synchronized Scratch create(Path parent, String purpose, boolean folder) {
        clearLeftovers(parent);
        Scratch scratch = null;
        try {
            if (folder && Files.isDirectory(parent)) {
                TemporarySpace.requireRoom(parent, FOLDER_BYTES);
            }
            scratch = claim(parent.toAbsolutePath(), "gradus-" + purpose);
            if (folder) {
                Files.createDirectory(scratch.path, AtomicFile.permissions(parent, true, "rwx------"));
            } else {
                Files.createFile(scratch.path, AtomicFile.permissions(parent, true, "rw-------"));
            }
            return scratch;
        } catch (IOException e) {
            if (scratch != null) {
                scratch.close();
            }
            throw new UnavailableException(
                    "Gradus cannot make a temporary file in " + parent + ": " + FileErrors.reason(e) + ". "
                            + TemporarySpace.cure(parent),
                    e);
        }
    }

    /** Another run may take a new lock file for a leftover before it is locked. Then this tries a new name. */
    private static Scratch claim(Path parent, String prefix) throws IOException {
        while (true) {
            Path lockFile = lockFileName(parent, prefix);
            FileChannel lock = FileChannel.open(
                    lockFile, Set.of(CREATE_NEW, WRITE), AtomicFile.permissions(parent, true, "rw-------"));
            try {
                if (lock.tryLock() != null && Files.exists(lockFile)) {
                    return new Scratch(lockFile, lock);
                }
            } catch (IOException noLocksOnThisFileSystem) {
                return new Scratch(lockFile, lock); // Nobody else can lock it either, so nobody will clear it.
            }
            lock.close();
        }
    }

    /** Synchronized, so that Ctrl-C cannot take the lock file away from a path that is just being made. */
    private static synchronized void release(Path lockFile, FileChannel lock) {
        try (lock) {
            discard(guardedBy(lockFile));
        } catch (IOException alreadyReleased) {
            // Nothing was ever written to it.
        }
        HELD.remove(lockFile.toFile().getName());
    }

    /** The same in any folder. */
    public static synchronized void clearLeftovers(Path parent) {
        String[] names =
                parent.toFile().list((_, name) -> LOCK_NAME.matcher(name).matches() && !HELD.contains(name));
        for (String name : List.of(Objects.requireNonNullElse(names, new String[0]))) {
            try {
                clearIfLeftOver(parent.resolve(name), userIn(parent));
            } catch (IOException | OverlappingFileLockException notOursToClear) {
                // It is another user's, or it has just gone.
            }
        }
    }

    private static void clearIfLeftOver(Path lockFile, UserPrincipal user) throws IOException {
        Path path = guardedBy(lockFile);
        if (!Files.isRegularFile(lockFile, NOFOLLOW_LINKS)
                || !Files.getOwner(lockFile, NOFOLLOW_LINKS).equals(user)
                || (Files.exists(path, NOFOLLOW_LINKS)
                        && !Files.getOwner(path, NOFOLLOW_LINKS).equals(user))) {
            return;
        }
        try (FileChannel lock = FileChannel.open(lockFile, WRITE, NOFOLLOW_LINKS)) {
            if (lock.tryLock() != null) {
                discard(path);
            }
        }
    }

    /** The owner of a new file, since a user in a container may have no name to look up. */
    private static UserPrincipal userIn(Path parent) throws IOException {
        Path probe = Files.createFile(lockFileName(parent, ".gradus-probe"));
        try {
            return Files.getOwner(probe);
        } finally {
            Files.deleteIfExists(probe);
        }
    }

    private static Path lockFileName(Path parent, String prefix) {
        String random = Long.toUnsignedString(new SecureRandom().nextLong());
        return parent.resolve(prefix + "-" + ProcessHandle.current().pid() + "-" + random + LOCK);
    }

    private static Path guardedBy(Path lockFile) {
        String name = lockFile.toString();
        return Path.of(name.substring(0, name.length() - LOCK.length()));
    }
}
