package gradus.grading.course;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toMap;

import gradus.core.Words;
import gradus.grading.assignment.Assignment;
import gradus.grading.engine.AssignmentFile;
import gradus.grading.problem.CustomProblem;
import gradus.grading.problem.StaffFiles;
import gradus.grading.problem.Target;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.commons.io.FilenameUtils;
import org.apache.commons.io.IOUtils;
import org.apache.commons.io.function.Uncheck;
import org.tomlj.Toml;
import org.tomlj.TomlTable;

/**
 * A folder of course/, as course.toml describes it.
 *
 * @param written the files that a student writes, of which the starter and the solution each have a version
 * @param given the resources that both get
 * @param borrowed the resource that stands in for each written file which the folder lacks, such as solution/Kernel.java
 * @param profiles resources that are added to the Maven build
 * @param wrong the files of the known-wrong solutions, by their paths within wrong/
 */
public record ShippedAssignment(
        String id,
        String teaches,
        List<String> written,
        List<String> given,
        List<String> onlyInSolution,
        Map<String, String> borrowed,
        List<String> profiles,
        List<String> wrong)
        implements StaffFiles {
    private static final String ROOT = "/gradus/grading/course/";
    private static final Pattern SHARED_SECTION = Pattern.compile("(?m)^\\[.*]\\(\\.\\./(shared/\\S+\\.md)\\)\n");
    private static final Pattern LINK_TO_SOURCE = Pattern.compile("]\\((?!http)(?:[^)]*/)?([^)/]+)\\)");

    /** In teaching order. */
    public static List<ShippedAssignment> all() {
        return Toml.parse(resource("course.toml")).getArrayOrEmpty("assignment").toList().stream()
                .map(TomlTable.class::cast)
                .map(table -> new ShippedAssignment(
                        String.valueOf(table.getString("name")),
                        String.valueOf(table.getString("teaches")),
                        texts(table, "written"),
                        texts(table, "given"),
                        texts(table, "only_in_solution"),
                        table.getTableOrEmpty("borrowed").toMap().entrySet().stream()
                                .collect(toMap(Map.Entry::getKey, entry -> String.valueOf(entry.getValue()))),
                        texts(table, "profiles"),
                        texts(table, "wrong")))
                .toList();
    }

    public static ShippedAssignment named(String name) {
        return Words.choose("assignment", name, all(), ShippedAssignment::id);
    }

    public String assignmentText() {
        return text(AssignmentFile.NAME);
    }

    public Assignment assignment() {
        return AssignmentFile.parse(id, assignmentText(), this);
    }

    /** What a list of assignments shows. The obstacle says why this machine cannot grade it. */
    public record Outline(String title, String workload, Optional<String> obstacle) {}

    /** Compiles no problem file, which would take half a second for each. */
    public Outline outline() {
        TomlTable top = Toml.parse(assignmentText());
        for (Target target : Target.values()) {
            if (Words.of(target).equals(top.getString("interface"))) {
                return new Outline(String.valueOf(top.getString("title")), CustomProblem.WORKLOAD, target.obstacle());
            }
        }
        Assignment whole = assignment();
        return new Outline(
                whole.title(),
                whole.problem().workload(),
                whole.eachPart().stream()
                        .flatMap(part -> part.language().obstacle().stream())
                        .findFirst());
    }

    /** A file of the folder. */
    @Override
    public String text(String name) {
        return resource(id + "/" + name);
    }

    /** The text of every file of a new assignment, by its path. */
    public Map<String, String> files() {
        Map<String, String> files = new TreeMap<>(Map.of(AssignmentFile.NAME, assignmentText()));
        for (String project : List.of(CourseFolder.STARTER, CourseFolder.SOLUTION)) {
            files.put(project + "/pom.xml", pom());
            files.put(project + "/.gitignore", resource("shared/gitignore"));
            given.forEach(path -> addSource(files, project, path));
            written.forEach(name -> files.put(project + "/" + placeOf(name, name), writtenFile(project, name)));
        }
        onlyInSolution.forEach(path -> addSource(files, CourseFolder.SOLUTION, path));
        wrong.stream().map(path -> CourseFolder.WRONG + "/" + path).forEach(path -> files.put(path, text(path)));
        Assignment assignment = assignment();
        files.putAll(assignment.publicFiles());
        files.putAll(CourseFolder.derivedFiles(AssignmentFile.publicCopy(id, assignmentText(), this), assignment));
        files.put(
                CourseFolder.STARTER + "/README.md",
                handout(assignment.publicFiles().keySet()));
        return files;
    }

    private String pom() {
        String added = profiles.stream().map(path -> "\n" + resource(path)).collect(joining());
        return resource("shared/pom.xml").replace("</project>", added + "</project>");
    }

    /** A borrowed file gets the class name that it has here. */
    public String writtenFile(String project, String name) {
        String other = borrowed.get(project + "/" + name);
        return other == null
                ? text(project + "/" + name)
                : resource(other)
                        .replaceAll("\\b" + FilenameUtils.getBaseName(other) + "\\b", FilenameUtils.getBaseName(name));
    }

    /** The folder's README.md, with its shared sections filled in and its links pointing into the student's project. */
    private String handout(Set<String> problemFiles) {
        String text = SHARED_SECTION
                .matcher(text("README.md"))
                .replaceAll(link -> Matcher.quoteReplacement(resource(link.group(1))));
        return LINK_TO_SOURCE
                .matcher(text)
                .replaceAll(link -> "]("
                        + (problemFiles.contains(link.group(1)) ? link.group(1) : placeOf(link.group(), link.group(1)))
                        + ")");
    }

    private static void addSource(Map<String, String> files, String project, String path) {
        files.put(project + "/" + placeOf(path, FilenameUtils.getName(path)), resource(path));
    }

    /** Where a source file lies in a Maven project. */
    private static String placeOf(String path, String name) {
        String javaPackage = path.contains("/gradus/course/") ? "gradus/course/" : "assignment/";
        return "src/main/" + (name.endsWith(".java") ? "java/" + javaPackage : "cuda/") + name;
    }

    private static List<String> texts(TomlTable table, String key) {
        return table.getArrayOrEmpty(key).toList().stream().map(String::valueOf).toList();
    }

    /** A checkout on Windows may have changed the line ends. */
    private static String resource(String path) {
        return Uncheck.get(() -> IOUtils.resourceToString(path.startsWith("/") ? path : ROOT + path, UTF_8))
                .replace("\r\n", "\n");
    }
}
