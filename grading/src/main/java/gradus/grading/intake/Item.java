package gradus.grading.intake;

import java.io.IOException;
import java.util.List;
import org.apache.commons.io.function.IOSupplier;

/**
 * An entry of a folder or an archive. Its path is only a list of names, and never reaches the file system unchecked.
 *
 * @param size the most bytes that reading it costs
 */
record Item(List<String> path, Kind kind, long size, IOSupplier<byte[]> bytes) {

    enum Kind {
        FILE,
        FOLDER,
        /** A link, a pipe or a device. It is never opened. */
        SPECIAL,
        /** Reading it throws the reason. */
        UNREADABLE
    }

    static Item withoutContent(List<String> path, Kind kind) {
        return new Item(path, kind, 0, () -> new byte[0]);
    }

    static Item unreadable(List<String> path, IOException failure) {
        return new Item(path, Kind.UNREADABLE, 0, () -> {
            throw failure;
        });
    }

    String name() {
        return path.getLast();
    }

    boolean isSource() {
        return kind == Kind.FILE && FileNames.isSource(name());
    }

    boolean isArchive() {
        return kind == Kind.FILE && FileNames.isArchive(name());
    }

    boolean isCode() {
        return isSource() || isArchive();
    }

    /** Its name without the number that a site or a browser adds to a second copy. */
    String plainName() {
        return FileNames.withoutCopyNumber(name());
    }

    Item at(List<String> other) {
        return new Item(other, kind, size, bytes);
    }
}
