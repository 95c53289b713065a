package gradus.grading.intake;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.util.stream.Collectors.joining;

import gradus.platform.FileErrors;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.commons.io.FilenameUtils;

/** The Java files that students were given. Many upload only the files that they edited, and are lent the rest. */
public record Starter(SortedMap<String, byte[]> files) {

    private static final Pattern COMMENT_OR_STRING = Pattern.compile("(?s)/\\*.*?(\\*/|\\z)|//[^\n]*|\"[^\"\n]*\"?");
    private static final Pattern PACKAGE = Pattern.compile("\\bpackage\\s+([\\w.]+)");

    /** An assignment need not have a starter. */
    public static Starter of(Path assignmentFile) {
        SortedMap<String, byte[]> files = sourcesIn(assignmentFile.resolveSibling("starter"));
        files.keySet().removeIf(name -> !name.endsWith(".java"));
        return new Starter(files);
    }

    /** The source files of a project, by their names alone. There are none if there is no such folder. */
    public static SortedMap<String, byte[]> sourcesIn(Path folder) {
        SortedMap<String, byte[]> files = new TreeMap<>();
        if (Files.isDirectory(folder)) {
            FileErrors.reading(folder, () -> FolderReader.list(folder, _ -> true)).stream()
                    .filter(Item::isSource)
                    .forEach(item -> files.put(item.name(), FileErrors.reading(folder, item.bytes())));
        }
        return files;
    }

    /** Puts beside the main file each class of its package that the sources use and lack. Returns remarks on that. */
    List<String> lend(SortedMap<String, byte[]> sources, Deliverables main) {
        String mainPath = sources.keySet().stream()
                .filter(path -> path.endsWith(".java") && main.entries().contains(FilenameUtils.getName(path)))
                .findFirst()
                .orElse("");
        if (mainPath.isEmpty()) {
            return List.of();
        }
        String home = packageOf(Objects.requireNonNull(sources.get(mainPath))),
                folder = FilenameUtils.getPath(mainPath);
        List<String> lent = new ArrayList<>(), remarks = new ArrayList<>();
        for (int before = -1; before < lent.size(); ) { // A lent class may use another.
            before = lent.size();
            String code = sources.values().stream().map(Starter::code).collect(joining("\n"));
            files.forEach((name, text) -> {
                if (packageOf(text).equals(home)
                        && lacks(code, FileNames.withoutExtension(name))
                        && sources.putIfAbsent(folder + name, text) == null) {
                    lent.add(name);
                    if (new String(text, ISO_8859_1).contains("TODO")) {
                        remarks.add(name + " is missing. It is a file that you were to write, so hand it in too.");
                    }
                }
            });
        }
        if (!lent.isEmpty()) {
            remarks.add("Taken from the starter: " + String.join(", ", lent) + ".");
        }
        return remarks;
    }

    private static boolean lacks(String code, String type) {
        String word = Pattern.quote(type) + "\\b";
        return Pattern.compile("\\b" + word).matcher(code).find()
                && !Pattern.compile("\\b(class|record|interface|enum)\\s+" + word)
                        .matcher(code)
                        .find();
    }

    private static String packageOf(byte[] source) {
        Matcher declared = PACKAGE.matcher(code(source));
        return declared.find() ? declared.group(1) : "";
    }

    private static String code(byte[] source) {
        return COMMENT_OR_STRING.matcher(new String(source, ISO_8859_1)).replaceAll(" ");
    }
}
