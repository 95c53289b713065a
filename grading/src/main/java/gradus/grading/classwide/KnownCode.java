package gradus.grading.classwide;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.toMap;

import gradus.grading.course.CourseFolder;
import gradus.grading.course.ShippedAssignment;
import gradus.grading.intake.Starter;
import java.nio.file.Path;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.SortedMap;

/**
 * The code that students need not have written themselves.
 *
 * @param starter what they were given, by file name
 * @param solutions the sources of each solution that they might find, by its description
 */
public record KnownCode(SortedMap<String, byte[]> starter, Map<String, Collection<byte[]>> solutions) {

    /** {@code entries} has the entry file of each part. If there are several, a copy of any one is found too. */
    public static KnownCode of(Path assignmentFile, List<String> entries) {
        Map<String, Map<String, byte[]>> projects = new LinkedHashMap<>();
        for (ShippedAssignment shipped : ShippedAssignment.all()) {
            projects.put(
                    "the public solution of " + shipped.id(),
                    shipped.written().stream()
                            .collect(toMap(
                                    name -> name,
                                    name -> shipped.writtenFile(CourseFolder.SOLUTION, name)
                                            .getBytes(UTF_8))));
        }
        projects.put("the staff solution", Starter.sourcesIn(assignmentFile.resolveSibling(CourseFolder.SOLUTION)));

        Map<String, Collection<byte[]>> solutions = new LinkedHashMap<>();
        projects.forEach((name, files) -> solutions.put(name, files.values()));
        if (entries.size() > 1) {
            projects.forEach((name, files) -> entries.stream()
                    .filter(files::containsKey)
                    .forEach(entry -> solutions.put(entry + " in " + name, List.of(files.get(entry)))));
        }
        return new KnownCode(Starter.sourcesIn(assignmentFile.resolveSibling(CourseFolder.STARTER)), solutions);
    }
}
