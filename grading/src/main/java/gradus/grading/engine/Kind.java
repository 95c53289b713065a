package gradus.grading.engine;

import gradus.core.Workload;
import gradus.grading.compile.ApiPolicy;
import gradus.grading.sandbox.Launch;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/**
 * One interface that students write to: how their sources become a child program, and the trials that it must pass.
 * The engine does the rest. A kind is stateless, and is listed in {@link Kinds}. One for matmul extends {@link
 * gradus.grading.matmul.MatmulKind}, which has the trials.
 */
public interface Kind {

    /**
     * A compiled submission.
     *
     * @param uses what a technique item looks in: members such as "java.lang.Thread.start", or words of the language
     */
    record Program(Launch launch, Set<String> uses) {}

    /** The value of {@code interface} in an assignment file. */
    String name();

    Workload workload();

    /** The endings of the files that are taken from a submission. */
    default List<String> suffixes() {
        return List.of(".java");
    }

    /** Why this machine cannot run the submissions, such as a missing GPU. Then every item is withheld. */
    default Optional<String> obstacle(Assignment assignment) {
        return Optional.empty();
    }

    /**
     * Compiles, or throws {@link SubmissionFailure}. It comes before {@link #obstacle}, so that a laptop still shows
     * compile errors. If even that needs what is missing, it throws UnavailableException, and every item is withheld.
     */
    Program build(Workbench bench);

    /** The child that answers the same requests with a public rung. It is trusted, and runs outside the sandbox. */
    Launch baseline(Assignment assignment, String rung);

    /** Throws BadInputException unless this is a shape of the workload. */
    void requireShape(String shape);

    /** Throws BadInputException unless {@link Program#uses} could hold this, or something within it. */
    default void requireTechnique(String api) {
        ApiPolicy.requireKnown(api);
    }

    /** The names of the built-in suites of cases. */
    List<String> suites();

    /** The cases of one suite, small ones first. */
    List<Trial> suite(Assignment assignment, String suite, long seed);

    /** The sharpest trials of one shape. They also warm a submission up before it is timed on that shape. */
    List<Trial> probes(Assignment assignment, String shape, long seed);

    /** One timed call. */
    Trial timed(Assignment assignment, String shape, long seed);

    /** The trial that an {@link Trial.Explanation#replay} names, or a BadInputException. */
    Trial replay(Assignment assignment, String token);

    /** The bytes of one call's inputs and outputs, which the child allocates whatever the submission does. */
    long harnessBytes(String shape);

    /** A speed in the workload's own unit, such as "41.2 GFLOP/s". */
    String rate(String shape, double seconds);
}
