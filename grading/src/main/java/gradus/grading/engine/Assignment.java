package gradus.grading.engine;

import java.util.List;

/**
 * What an assignment file says. {@link AssignmentFile} reads it.
 *
 * @param entry the class, or for another language the file, that the grader calls
 * @param threads the cores that a submission is timed on
 * @param ranks the processes of a distributed interface
 * @param allow the APIs that a submission may use beyond plain computation
 * @param deny those that it may not, even if they are plain or allowed
 */
public record Assignment(
        String name,
        String title,
        Kind kind,
        String entry,
        int threads,
        int ranks,
        List<String> allow,
        List<String> deny,
        SandboxLimits limits,
        List<RubricItem> rubric) {

    /** The name of the source file that holds the entry. */
    public String entryFile() {
        boolean isFile = kind.suffixes().stream().anyMatch(entry::endsWith);
        return isFile ? entry : entry.substring(entry.lastIndexOf('.') + 1) + ".java";
    }

    public double maxScore() {
        return rubric.stream().mapToDouble(RubricItem::points).sum();
    }
}
