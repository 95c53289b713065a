package gradus.platform;

import static java.nio.file.LinkOption.NOFOLLOW_LINKS;
import static java.nio.file.StandardOpenOption.APPEND;
import static org.apache.commons.codec.digest.DigestUtils.sha256Hex;

import gradus.core.BadInputException;
import gradus.core.RunFailedException;
import java.io.IOException;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Collection;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.commons.codec.digest.DigestUtils;

/**
 * A folder in which Gradus chooses the files' names. Gradus replaces or deletes a file there only if it wrote the file
 * and nobody has changed it since. To know that, it lists the digest of each file that it writes in {@value #MANIFEST}.
 *
 * <p>Names are relative to the folder, with {@code /} between their parts.
 */
public final class OutputFolder {
    public static final String MANIFEST = ".gradus-files";

    private static final String HEADER = "gradus-files 1";
    private static final int DIGEST_LENGTH = 64;

    private final Path root;
    private final boolean ownerOnly;

    /** The manifest's lines: a digest, a space and a name. A name has two lines while its file is being replaced. */
    private final Set<String> written = new LinkedHashSet<>();

    private boolean compacted;

    private OutputFolder(Path root, boolean ownerOnly) {
        this.root = root;
        this.ownerOnly = ownerOnly;
        makeFolder(root);
        readManifest();
    }

    /** Makes the folder if there is none. */
    public static OutputFolder open(Path folder) {
        return new OutputFolder(folder, false);
    }

    /** Like {@link #open}, but new files and folders are for their owner's eyes only. */
    public static OutputFolder openPrivate(Path folder) {
        return new OutputFolder(folder, true);
    }

    public Path resolve(String name) {
        return root.resolve(name);
    }

    /** Refuses now what {@link #write} would refuse later, so that no work is done for nothing. */
    public synchronized void requireWritable(Collection<String> names) {
        AtomicFile.requireWritable(resolve(MANIFEST));
        names.stream()
                .map(this::resolve)
                .filter(file -> Files.exists(folderOf(file)))
                .forEach(AtomicFile::requireWritable);
        List<String> foreign = names.stream().filter(this::isForeign).toList();
        if (!foreign.isEmpty()) {
            throw refusal(foreign);
        }
    }

    public void writeString(String name, String text) {
        write(name, temporary -> Files.writeString(temporary, text));
    }

    /** Writes one file whole or not at all, and makes the folders that it needs. */
    public synchronized void write(String name, AtomicFile.Content content) {
        Path file = resolve(name);
        makeFolder(folderOf(file));
        AtomicFile.write(file, ownerOnly, temporary -> {
            content.writeTo(temporary);
            if (isForeign(name)) {
                throw refusal(List.of(name));
            }
            // Listed before the rename, so that a run which is killed in between still knows its own file.
            record(digestOf(temporary) + " " + name);
        });
    }

    /** The files that Gradus wrote here, and that are still as it left them. */
    public synchronized List<String> ownFiles() {
        return written.stream()
                .map(OutputFolder::nameIn)
                .distinct()
                .filter(this::isOwn)
                .toList();
    }

    /** Deletes a file that an earlier run wrote. A file that anybody else wrote or changed stays. */
    public synchronized void deleteIfOwn(String name) {
        if (isOwn(name)) {
            resolve(name).toFile().delete();
        }
    }

    /** Whether something is there that Gradus did not write, or that has been changed since. */
    public synchronized boolean isForeign(String name) {
        return Files.exists(resolve(name), NOFOLLOW_LINKS) && !isOwn(name);
    }

    /** Whether Gradus wrote this content to a file that is still there, even if somebody has edited it since. */
    public synchronized boolean wrote(String name, byte[] content) {
        return written.contains(sha256Hex(content) + " " + name);
    }

    /**
     * Release 0.1 kept no manifest, so nothing shows whether its files were edited. A caller that recognises such a
     * folder calls this method, which moves those of the named files that exist into a new subfolder.
     *
     * @return the subfolder, if any file was moved
     */
    public synchronized Optional<Path> setAsideUnlisted(Collection<String> names) {
        List<String> present =
                names.stream().filter(name -> Files.exists(resolve(name))).toList();
        if (Files.exists(resolve(MANIFEST)) || present.isEmpty()) {
            return Optional.empty();
        }
        Path aside = resolve("earlier");
        for (int number = 2; Files.exists(aside); number++) {
            aside = resolve("earlier-" + number);
        }
        try {
            for (String name : present) {
                makeFolder(folderOf(aside.resolve(name)));
                Files.move(resolve(name), aside.resolve(name));
            }
        } catch (IOException e) {
            throw new RunFailedException(
                    "Files could not be moved into " + aside + ": " + FileErrors.reason(e) + ".", e);
        }
        return Optional.of(aside);
    }

    private boolean isOwn(String name) {
        Path file = resolve(name);
        // A manifest may have come with a folder from somebody else, and must not reach outside that folder.
        return Files.isRegularFile(file)
                && file.toAbsolutePath()
                        .normalize()
                        .startsWith(root.toAbsolutePath().normalize())
                && written.contains(digestOf(file) + " " + name);
    }

    private BadInputException refusal(List<String> names) {
        String name = names.getFirst();
        boolean listed = written.stream().anyMatch(line -> nameIn(line).equals(name));
        String others = names.size() == 1
                ? ""
                : " The same goes for " + names.get(1)
                        + (names.size() > 2 ? " and " + (names.size() - 2) + " more." : ".");
        return new BadInputException(resolve(name)
                + (listed ? " has been edited since Gradus wrote it" : " is not a file that Gradus knows as its own")
                + ", so Gradus will not replace it. Rename it or move it away, or choose another folder." + others);
    }

    private void readManifest() {
        Path manifest = resolve(MANIFEST);
        List<String> lines = Files.exists(manifest)
                ? FileErrors.reading(manifest, () -> Files.readAllLines(manifest))
                : List.of(HEADER);
        if (lines.isEmpty() || !lines.getFirst().equals(HEADER)) {
            throw new BadInputException(manifest + " is damaged, or was written by a newer Gradus. Upgrade Gradus,"
                    + " or choose another folder.");
        }
        lines.stream().filter(line -> line.length() > DIGEST_LENGTH + 1).forEach(written::add);
    }

    /** A run's first write drops the lines of files that it has replaced or that are gone. Later writes only append a line. */
    private void record(String line) throws IOException {
        if (!compacted) {
            List<String> own = ownFiles();
            Set<String> unedited = Set.copyOf(own);
            written.removeIf(old -> unedited.contains(nameIn(old)) || !Files.exists(resolve(nameIn(old))));
            for (String name : own) {
                written.add(digestOf(resolve(name)) + " " + name);
            }
            List<String> lines =
                    Stream.concat(Stream.of(HEADER), written.stream()).toList();
            AtomicFile.write(resolve(MANIFEST), ownerOnly, temporary -> Files.write(temporary, lines));
            compacted = true;
        }
        if (written.add(line)) {
            Files.write(resolve(MANIFEST), List.of(line), APPEND);
        }
    }

    private void makeFolder(Path folder) {
        try {
            if (!Files.isDirectory(folder)) {
                Files.createDirectories(folder, AtomicFile.permissions(folder, ownerOnly, "rwx------"));
            }
        } catch (FileAlreadyExistsException e) {
            throw new BadInputException(e.getFile() + " is a file, where a folder is needed. Choose another name.", e);
        } catch (IOException e) {
            throw new BadInputException("The folder " + folder + " cannot be made: " + FileErrors.reason(e) + ".", e);
        }
    }

    /** The file's SHA-256, in hexadecimal. */
    public static String digestOf(Path file) {
        return FileErrors.reading(file, () -> new DigestUtils("SHA-256").digestAsHex(file));
    }

    private static Path folderOf(Path file) {
        return Objects.requireNonNull(file.toAbsolutePath().getParent());
    }

    private static String nameIn(String line) {
        return line.substring(DIGEST_LENGTH + 1);
    }
}
