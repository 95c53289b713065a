package gradus.grading.assignment;

import gradus.gpu.GpuCounts;
import java.util.List;

/** A problem whose kernels the simulated GPU can count. Its child answers {@link #COUNTS} after a timed trial. */
public interface CountedProblem extends GradedProblem {
    /** The request for the counts of the latest call. The answer is the JSON of a {@code KernelCounts}. */
    String COUNTS = "counts";

    /** The public kernels with which a submission can be compared. */
    List<String> countBaselines();

    /** Throws BadInputException if the shape would take too long on the simulated GPU. */
    void requireCountable(String shape);

    /** Runs a baseline on the simulated GPU, compiled as a submission is. */
    GpuCounts countBaseline(Assignment assignment, String baseline, String shape);
}
