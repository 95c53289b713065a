package gradus.grading.assignment;

import gradus.grading.sandbox.SandboxLimits;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What an assignment file says.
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
        String interfaceName,
        GradedProblem problem,
        Language language,
        String entry,
        int threads,
        int ranks,
        List<String> allow,
        List<String> deny,
        SandboxLimits limits,
        List<RubricItem> rubric,
        @Nullable LatePolicy late) {

    /** The name of the source file that holds the entry. */
    public String entryFile() {
        boolean isFile = language.suffixes().stream().anyMatch(entry::endsWith);
        return isFile ? entry : entry.substring(entry.lastIndexOf('.') + 1) + ".java";
    }

    public double maxScore() {
        return rubric.stream().mapToDouble(RubricItem::points).sum();
    }
}
