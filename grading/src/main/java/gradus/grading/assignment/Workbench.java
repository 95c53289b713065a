package gradus.grading.assignment;

import gradus.grading.compile.Javac;
import gradus.grading.sandbox.Child;
import gradus.grading.sandbox.Launch;
import gradus.grading.sandbox.Sandbox;
import java.nio.file.Path;
import java.util.Map;

/**
 * What a {@link Language} builds a submission with.
 *
 * @param sources the text of the submission's files, by their paths within it
 * @param folder an empty folder, which the submission's child may read under the same path
 */
public record Workbench(Assignment assignment, Map<String, String> sources, Path folder, Javac javac, Sandbox sandbox) {
    /** Starts a child that is confined as a submission is, such as another language's compiler. The caller closes it. */
    public Child start(Launch launch) {
        return sandbox.start(launch, folder, assignment.limits(), assignment.threads());
    }
}
