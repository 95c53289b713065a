package gradus.grading.course;

import static java.nio.charset.StandardCharsets.UTF_8;

import gradus.core.BadInputException;
import gradus.grading.assignment.Assignment;
import gradus.grading.engine.AssignmentFile;
import gradus.grading.problem.StaffFiles;
import gradus.platform.FileErrors;
import gradus.platform.OutputFolder;
import gradus.platform.Scratch;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;

/** An instructor's folder: the assignment file and any problem file, the starter that students get, and the staff's solutions. */
public record CourseFolder(Path file) {
    public static final String STARTER = "starter", SOLUTION = StaffFiles.SOLUTION, WRONG = "wrong";

    private static final String MADE = "Made from the staff's " + AssignmentFile.NAME + ". Do not edit it here.";

    /** Takes an existing assignment's folder, or its file. */
    public static CourseFolder of(Path path) {
        return new CourseFolder(AssignmentFile.fileIn(path));
    }

    /** Writes a new assignment. It replaces nothing, and leaves no half-written file or project behind. */
    public static CourseFolder create(ShippedAssignment shipped, Path root) {
        Map<String, String> files = shipped.files();
        // The assignment file comes last, since it makes the folder an assignment.
        List<String> parts = files.keySet().stream()
                .map(path -> path.split("/", -1)[0])
                .distinct()
                .sorted(Comparator.comparing(AssignmentFile.NAME::equals))
                .toList();
        if (Files.exists(root, LinkOption.NOFOLLOW_LINKS) && !Files.isDirectory(root)) {
            throw new BadInputException(root + " is not a folder. Give the name of a new one.");
        }
        for (String part : parts) {
            if (Files.exists(root.resolve(part), LinkOption.NOFOLLOW_LINKS)) {
                throw new BadInputException(
                        root.resolve(part) + " already exists, and nothing was written. Give a new folder.");
            }
        }
        try (Scratch scratch = Scratch.draft(Files.createDirectories(root))) {
            Path draft = scratch.path();
            OutputFolder written = OutputFolder.open(draft);
            files.forEach(written::writeString);
            for (String part : parts) {
                Files.move(draft.resolve(part), root.resolve(part));
            }
            if (!Files.exists(root.resolve(OutputFolder.MANIFEST))) {
                Files.move(draft.resolve(OutputFolder.MANIFEST), root.resolve(OutputFolder.MANIFEST));
            }
        } catch (IOException e) {
            throw new BadInputException(root + " cannot be written (" + FileErrors.reason(e) + "). Choose another.", e);
        }
        return of(root);
    }

    public Path starter() {
        return file.resolveSibling(STARTER);
    }

    public Path solution() {
        return file.resolveSibling(SOLUTION);
    }

    /** A warning, if there is a starter and it no longer says what the assignment file says. */
    public Optional<String> staleness() {
        return corrections().keySet().stream().map(file::resolveSibling).noneMatch(Files::exists)
                ? Optional.empty()
                : Optional.of(starter() + " shows students another rubric or problem than " + AssignmentFile.NAME
                        + " has. To update it, run 'gradus assignment check'.");
    }

    /**
     * Brings the starter's copies of the files and its rubric page up to date, and returns those that changed. It refuses
     * to replace one that somebody has edited. Of a folder from release 0.1, it keeps the two in earlier/.
     */
    public List<Path> refresh() {
        Map<String, String> corrections = corrections();
        OutputFolder folder = OutputFolder.open(file.toAbsolutePath().resolveSibling(""));
        folder.setAsideUnlisted(corrections.keySet());
        corrections.forEach(folder::writeString);
        // The copy of a problem file that has been renamed or dropped.
        Set<String> current = AssignmentFile.read(file).publicFiles().keySet();
        folder.ownFiles().stream()
                .filter(path -> path.matches(STARTER + "/[^/]+\\.java")
                        && !current.contains(path.substring(STARTER.length() + 1)))
                .forEach(folder::deleteIfOwn);
        return corrections.keySet().stream().map(file::resolveSibling).toList();
    }

    /** What students see of the assignment file, by path within the folder. */
    static Map<String, String> derivedFiles(String publicCopy, Assignment assignment) {
        Map<String, String> files = new TreeMap<>(Map.of(
                STARTER + "/" + AssignmentFile.NAME, "# " + MADE + "\n" + publicCopy,
                STARTER + "/RUBRIC.md", "<!-- " + MADE + " -->\n" + RubricPage.of(assignment)));
        // The remark comes last, so that a line has the same number in both copies.
        assignment
                .publicFiles()
                .forEach((name, text) -> files.put(
                        STARTER + "/" + name,
                        text.replace("\r\n", "\n").stripTrailing() + "\n\n// A copy of the staff's " + name
                                + ". The grader uses theirs, so do not edit it here.\n"));
        return files;
    }

    private Map<String, String> corrections() {
        Map<String, String> corrections = new TreeMap<>();
        if (Files.isDirectory(starter())) {
            derivedFiles(AssignmentFile.publicCopy(file), AssignmentFile.read(file))
                    .forEach((name, text) -> {
                        if (!holds(file.resolveSibling(name), text)) {
                            corrections.put(name, text);
                        }
                    });
        }
        return corrections;
    }

    /** Git may have changed the line ends. */
    private static boolean holds(Path file, String text) {
        return Files.isRegularFile(file)
                && new String(FileErrors.reading(file, () -> Files.readAllBytes(file)), UTF_8)
                        .replace("\r\n", "\n")
                        .equals(text);
    }
}
