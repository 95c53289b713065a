package gradus.grading.intake;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.file.LinkOption.NOFOLLOW_LINKS;

import gradus.grading.intake.Item.Kind;
import gradus.platform.FileErrors;
import java.io.IOException;
import java.io.InputStream;
import java.net.URLDecoder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.BasicFileAttributes;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Predicate;
import java.util.stream.Stream;

/** Lists a folder on disk, without following any link in it. */
final class FolderReader {
    private FolderReader() {}

    /** All that is below {@code folder} and {@code wanted}, but for litter. */
    static List<Item> list(Path folder, Predicate<Path> wanted) throws IOException {
        List<Item> items = new ArrayList<>();
        add(folder, List.of(), wanted, items);
        return items;
    }

    static Item file(Path file, List<String> path, long size) {
        return new Item(path, Kind.FILE, size, () -> {
            try (InputStream in = Files.newInputStream(file, NOFOLLOW_LINKS)) {
                return in.readNBytes(Math.toIntExact(size));
            } catch (IOException e) {
                throw explained(file, e);
            }
        });
    }

    /** Java shows U+FFFD for bytes that the locale cannot decode. The path's URI still has them. */
    static String name(Path file) {
        String name = String.valueOf(file.getFileName());
        if (name.indexOf('\uFFFD') < 0) {
            return name;
        }
        String escaped = FileNames.split(file.toUri().getRawPath()).getLast().replace("+", "%2B");
        return FileNames.decode(URLDecoder.decode(escaped, ISO_8859_1).getBytes(ISO_8859_1), ISO_8859_1);
    }

    private static void add(Path folder, List<String> path, Predicate<Path> wanted, List<Item> items)
            throws IOException {
        List<Path> children;
        try (Stream<Path> listing = Files.list(folder)) {
            children = listing.filter(child -> !FileNames.isLitter(name(child)) && wanted.test(child))
                    .sorted()
                    .toList();
        }
        for (Path child : children) {
            List<String> childPath =
                    Stream.concat(path.stream(), Stream.of(name(child))).toList();
            try {
                BasicFileAttributes found = Files.readAttributes(child, BasicFileAttributes.class, NOFOLLOW_LINKS);
                if (found.isRegularFile()) {
                    items.add(file(child, childPath, found.size()));
                } else if (found.isDirectory() && !found.isOther()) { // A junction on Windows is both.
                    items.add(Item.withoutContent(childPath, Kind.FOLDER));
                    add(child, childPath, wanted, items);
                } else {
                    items.add(Item.withoutContent(childPath, Kind.SPECIAL));
                }
            } catch (IOException e) {
                items.add(Item.unreadable(childPath, explained(child, e)));
            }
        }
    }

    private static IOException explained(Path file, IOException failure) {
        return new IOException(file + " cannot be read: " + FileErrors.reason(failure) + ".", failure);
    }
}
