package gradus.grading.assignment;

import gradus.core.Tier;
import gradus.grading.compile.ApiPolicy;
import gradus.grading.sandbox.Child;
import gradus.grading.sandbox.Launch;
import gradus.grading.sandbox.SandboxLimits;
import gradus.grading.sandbox.SubmissionFailure;
import java.io.IOException;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;

/**
 * How a submission's sources become a child program. It knows nothing of the cases that the program must pass.
 * The defaults are Java's.
 */
public interface Language {
    /**
     * A compiled submission.
     *
     * @param uses what a technique item looks in: members such as "java.lang.Thread.start", or words of the language
     */
    record Program(Launch launch, Set<String> uses) {}

    /** The endings of the files that are taken from a submission. */
    default List<String> suffixes() {
        return List.of(".java");
    }

    /** The hardware that its programs can use. */
    Tier tier();

    /** Why this machine cannot run the submissions, such as a missing GPU. Then every item is withheld. */
    default Optional<String> obstacle() {
        return Optional.empty();
    }

    /** Why this machine can run the submissions but not time them. Then speed items are withheld. */
    default Optional<String> timingObstacle() {
        return Optional.empty();
    }

    /** The limits under which this machine runs the submissions, which are looser where it only simulates. */
    default SandboxLimits limits(SandboxLimits stated) {
        return stated;
    }

    /** A sentence on where the cases ran, for each item of cases. It is asked for after the public ones. */
    default Optional<String> remark(Supplier<Child> running) {
        return Optional.empty();
    }

    /**
     * Compiles, or throws {@link SubmissionFailure}. It comes before {@link #obstacle}, so that a laptop still shows
     * compile errors. If even that needs what is missing, it throws UnavailableException, and every item is withheld.
     */
    Program build(Workbench bench) throws IOException;

    /** Throws BadInputException unless {@link Program#uses} could hold this, or something within it. */
    default void requireTechnique(String api) {
        ApiPolicy.requireKnown(api);
    }
}
