package gradus.grading.assignment;

import java.util.List;

/** A problem whose kernels the simulated GPU can count. Its child answers {@link #COUNTS} after a timed trial. */
public interface CountedProblem extends GradedProblem {
    /** The request for the counts of the latest call. The answer is the JSON of a {@code KernelCounts}. */
    String COUNTS = "counts";

    /** What a submission's counts can be compared with. */
    List<String> countBaselines();

    /** Throws BadInputException if the shape would take too long on the simulated GPU. */
    void requireCountable(String shape);

    /** For feedback and the rubric's page, such as "the count of the kernel cuda-naive". */
    String describeCount(String baseline);

    long countBaseline(String baseline, String shape, GpuMeasure measure);
}
