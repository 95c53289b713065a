package gradus.grading.classwide;

import static java.nio.charset.StandardCharsets.UTF_8;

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

    public static KnownCode of(Path assignmentFile) {
        Map<String, Collection<byte[]>> solutions = new LinkedHashMap<>();
        for (ShippedAssignment shipped : ShippedAssignment.all()) {
            List<byte[]> written = shipped.written().stream()
                    .map(name ->
                            shipped.writtenFile(CourseFolder.SOLUTION, name).getBytes(UTF_8))
                    .toList();
            solutions.put("the public solution of " + shipped.id(), written);
        }
        solutions.put(
                "the staff solution",
                Starter.sourcesIn(assignmentFile.resolveSibling(CourseFolder.SOLUTION))
                        .values());
        return new KnownCode(Starter.sourcesIn(assignmentFile.resolveSibling(CourseFolder.STARTER)), solutions);
    }
}
