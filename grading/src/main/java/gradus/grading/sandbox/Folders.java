package gradus.grading.sandbox;

import java.io.IOException;
import java.nio.file.FileVisitOption;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermission;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.Set;
import java.util.stream.Stream;

/** Scratch folders that a child of another user can work with, whatever the umask. */
final class Folders {
    private Folders() {}

    static void permit(Path path, String permissions) throws IOException {
        Files.setPosixFilePermissions(path, PosixFilePermissions.fromString(permissions));
    }

    static void openToAll(Path tree) throws IOException {
        try (Stream<Path> paths = Files.walk(tree)) {
            for (Path path : paths.toList()) {
                permit(path, "rwxr-xr-x");
            }
        }
    }

    /** Whether every user may read this, and if {@code withParents}, also get to it. */
    static boolean isOpenToAll(Path path, boolean withParents) throws IOException {
        for (Path above = path.getParent(); withParents && above != null; above = above.getParent()) {
            if (!Files.getPosixFilePermissions(above).contains(PosixFilePermission.OTHERS_EXECUTE)) {
                return false;
            }
        }
        Set<PosixFilePermission> permissions = Files.getPosixFilePermissions(path);
        return permissions.contains(PosixFilePermission.OTHERS_READ);
    }

    static void copy(Path from, Path to) throws IOException {
        try (Stream<Path> paths = Files.walk(from, FileVisitOption.FOLLOW_LINKS)) {
            for (Path path : paths.filter(Files::exists).toList()) {
                Files.copy(path, to.resolve(from.relativize(path)));
            }
        }
    }
}
