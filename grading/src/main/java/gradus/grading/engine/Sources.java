package gradus.grading.engine;

import static java.nio.charset.StandardCharsets.UTF_16;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.nio.file.LinkOption.NOFOLLOW_LINKS;

import gradus.grading.assignment.Assignment;
import gradus.grading.sandbox.SubmissionFailure;
import gradus.grading.sandbox.SubmissionFailure.Cause;
import java.io.IOException;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.regex.Pattern;

/** Finds a submission's source files, however they are nested. Links are not followed, and nothing else is read. */
final class Sources {
    private static final int MOST_FILES = 200;
    private static final long MOST_BYTES = 2 << 20;
    private static final Set<String> NOT_SOURCE = Set.of("__MACOSX", "target", "node_modules", "src/test");

    private static final Pattern COMMENT_OR_TEXT =
            Pattern.compile("(?s)/\\*.*?(\\*/|\\z)|//[^\n]*|'\\\\?.'|\"([^\"\\\\\n]++|\\\\.)*+\"");
    private static final Pattern DECLARED_TYPE =
            Pattern.compile("\\b(?:class|record|interface|enum)\\s+(\\p{javaJavaIdentifierPart}+)");

    private Sources() {}

    /** Takes a folder, or one source file. */
    static Map<String, String> of(Path submission, Assignment assignment) throws IOException {
        Path start = submission.toRealPath();
        Path base = Files.isDirectory(start) ? start : start.resolve("..").normalize();
        List<String> suffixes = assignment.language().suffixes();
        List<Path> files = find(start, suffixes).stream().map(base::relativize).toList();
        if (files.isEmpty()) {
            throw new SubmissionFailure(Cause.REFUSED, "The submission has no " + suffixes.getFirst() + " file.");
        }
        List<Path> chosen = choose(files, assignment.entryFile());
        long bytes = 0;
        for (Path file : chosen) {
            bytes += Files.size(base.resolve(file));
        }
        if (chosen.size() > MOST_FILES || bytes > MOST_BYTES) {
            throw new SubmissionFailure(
                    Cause.REFUSED,
                    "The submission has " + chosen.size() + " source files of " + bytes / 1024
                            + " KB in all, but the limit is " + MOST_FILES + " files and " + MOST_BYTES / 1024
                            + " KB.");
        }
        Map<String, String> sources = new TreeMap<>();
        for (Path file : chosen) {
            sources.put(slashed(file), decode(Files.readAllBytes(base.resolve(file))));
        }
        return sources;
    }

    /**
     * The same for one part. Of Java files it takes only those that the entry leads to by name, so that another part's
     * compile errors are neither shown for this one nor hide its own.
     */
    static Map<String, String> ofPart(Path submission, Assignment part) throws IOException {
        Map<String, String> rest = of(submission, part), taken = new TreeMap<>();
        if (!part.entryFile().endsWith(".java")) {
            return rest;
        }
        Set<String> named = new HashSet<>(Set.of(part.entryFile().replace(".java", "")));
        Set<String> declared = new HashSet<>();
        for (int before = -1; before < taken.size(); ) {
            before = taken.size();
            for (String path : List.copyOf(rest.keySet())) {
                String code = COMMENT_OR_TEXT.matcher(rest.get(path)).replaceAll(" ");
                List<String> types = DECLARED_TYPE
                        .matcher(code)
                        .results()
                        .map(type -> type.group(1))
                        .toList();
                // Two parts may each have a class of one name, such as Worker.
                if (named.contains(path.replaceAll(".*/|\\.java$", ""))
                        || types.stream().anyMatch(type -> named.contains(type) && !declared.contains(type))) {
                    declared.addAll(types);
                    taken.put(path, rest.remove(path));
                    named.addAll(List.of(code.split("\\P{javaJavaIdentifierPart}+", -1)));
                }
            }
        }
        if (taken.isEmpty()) {
            throw new SubmissionFailure(Cause.REFUSED, "The submission has no " + part.entryFile() + ".");
        }
        return taken;
    }

    /** UTF-8, or UTF-16 if a byte order mark says so. A stray byte, as in a Latin-1 comment, is replaced. */
    static String decode(byte[] bytes) {
        boolean wide = bytes.length > 1 && (bytes[0] & bytes[1] & 0xFE) == 0xFE;
        return new String(bytes, wide ? UTF_16 : UTF_8).replaceFirst("^\uFEFF", "");
    }

    private static List<Path> find(Path path, List<String> suffixes) throws IOException {
        if (!Files.isDirectory(path, NOFOLLOW_LINKS)) {
            String name = String.valueOf(path.getFileName());
            boolean isSource = Files.isRegularFile(path, NOFOLLOW_LINKS)
                    && !name.startsWith(".")
                    && !name.equals("module-info.java")
                    && suffixes.stream().anyMatch(name::endsWith);
            return isSource ? List.of(path) : List.of();
        }
        List<Path> files = new ArrayList<>();
        try (DirectoryStream<Path> entries = Files.newDirectoryStream(path, "[!.]*")) {
            for (Path entry : entries) {
                if (NOT_SOURCE.stream().noneMatch(entry::endsWith)) {
                    files.addAll(find(entry, suffixes));
                }
            }
        }
        return files;
    }

    /**
     * A Maven project's src/main if the entry is in one. Of several copies of the entry, the one in a project and
     * nearest the top counts, and the folders of the others, which are backups, do not.
     */
    private static List<Path> choose(List<Path> files, String entryFile) {
        Comparator<Path> likeliest = Comparator.<Path, Boolean>comparing(
                        file -> !slashed(file).contains("src/main/"))
                .thenComparingInt(Path::getNameCount);
        List<Path> entries = files.stream()
                .filter(file -> file.endsWith(entryFile))
                .sorted(likeliest.thenComparing(Comparator.naturalOrder()))
                .toList();
        if (entries.size() > 1 && likeliest.compare(entries.get(0), entries.get(1)) == 0) {
            throw new SubmissionFailure(
                    Cause.REFUSED,
                    "The submission has both " + slashed(entries.get(0)) + " and " + slashed(entries.get(1))
                            + ". Hand in only one.");
        }
        List<Path> chosen = new ArrayList<>(files);
        for (Path folder = entries.isEmpty() ? null : entries.getFirst(); folder != null; folder = folder.getParent()) {
            if (folder.endsWith("src/main")) {
                Path main = folder;
                chosen.removeIf(file -> !file.startsWith(main));
            }
        }
        entries.stream().skip(1).forEach(copy -> {
            Path folder = copy.getParent();
            chosen.removeIf(file -> file.equals(copy) || (folder != null && folder.equals(file.getParent())));
        });
        return chosen;
    }

    private static String slashed(Path path) {
        return path.toString().replace('\\', '/');
    }
}
