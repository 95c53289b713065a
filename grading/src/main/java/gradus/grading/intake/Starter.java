package gradus.grading.intake;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.util.stream.Collectors.joining;

import gradus.platform.FileErrors;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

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
        try {
            for (Item item : Files.isDirectory(folder) ? FolderReader.list(folder, _ -> true) : List.<Item>of()) {
                if (item.isSource()) {
                    files.put(item.name(), item.bytes().read());
                }
            }
        } catch (IOException e) {
            throw FileErrors.unreadable(folder, e);
        }
        return files;
    }

    /** Puts beside the main file each class of its package that the sources use and lack. Returns remarks on that. */
    List<String> lend(SortedMap<String, byte[]> sources, Deliverables main) {
        Optional<String> mainPath = sources.keySet().stream()
                .filter(path ->
                        path.endsWith(".java") && main.entries().contains(path.substring(path.lastIndexOf('/') + 1)))
                .findFirst();
        List<String> lent = new ArrayList<>();
        if (mainPath.isEmpty()) {
            return List.of();
        }
        String folder = mainPath.get().substring(0, mainPath.get().lastIndexOf('/') + 1);
        String home = packageOf(sources.getOrDefault(mainPath.get(), new byte[0]));
        for (int before = -1; before < lent.size(); ) { // A lent class may use another.
            before = lent.size();
            String code = sources.values().stream().map(Starter::code).collect(joining("\n"));
            files.forEach((name, text) -> {
                if (packageOf(text).equals(home)
                        && lacks(code, FileNames.withoutExtension(name))
                        && sources.putIfAbsent(folder + name, text) == null) {
                    lent.add(name);
                }
            });
        }
        List<String> remarks = new ArrayList<>();
        for (String name : lent) {
            if (new String(files.getOrDefault(name, new byte[0]), ISO_8859_1).contains("TODO")) {
                remarks.add(name + " is missing. It is a file that you were to write, so hand it in too.");
            }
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
