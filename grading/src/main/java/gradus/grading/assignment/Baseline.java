package gradus.grading.assignment;

import gradus.grading.sandbox.Launch;
import java.util.function.Function;
import java.util.function.UnaryOperator;

/** What a submission is timed beside. Its child answers the same requests as the submission's. */
public sealed interface Baseline {
    /** A program of Gradus's own. It is trusted, and runs outside the sandbox. */
    record Rung(Launch launch) implements Baseline {}

    /** The staff's code. It is built in a workbench without sources, and confined as a submission is. */
    record Built(Function<Workbench, Launch> build) implements Baseline {}

    /** The submission itself, in a second child. The function turns a timed trial into its sequential form. */
    record Own(UnaryOperator<Trial> sequential) implements Baseline {}

    /**
     * It is not on this machine, as the staff's solution is not on a student's. The points are withheld.
     *
     * @param standIn the name of another baseline, which gives a rough guide
     */
    record Absent(String reason, String standIn) implements Baseline {}
}
