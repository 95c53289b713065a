package gradus.grading.assignment;

import gradus.core.Variant;
import gradus.core.Variants;
import gradus.core.Words;
import gradus.grading.sandbox.SubmissionFailure.Part;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** What a submission must compute: the trials that it must pass, and its baseline. It is stateless, and knows no language. */
public interface GradedProblem {
    String workload();

    /** The texts that grading needs beside the assignment file, by their paths within its folder. */
    default Map<String, String> files(Assignment assignment) {
        return Map.of();
    }

    /** The names that a speed item can give as its baseline: unless the problem has its own, the workload's rungs. */
    default List<String> baselines() {
        return Variants.all().stream()
                .filter(variant -> variant.workload().equals(workload()) && variant.role() != Variant.Role.CHOOSER)
                .map(Variant::name)
                .toList();
    }

    Baseline baseline(Assignment assignment, String name);

    /** For feedback and the rubric's page, after "the speed of". */
    default String describeBaseline(String name) {
        return "Gradus's program named `" + name + "`";
    }

    /**
     * A built-in suite of cases.
     *
     * @param description for the rubric's page, such as "sizes of 1, primes and thin shapes"
     * @param judges the part of the answer that it is there to judge. Null for a suite that judges it all under strain
     */
    record Suite(String name, String description, @Nullable Part judges) {}

    List<Suite> suites();

    default Suite suiteNamed(String name) {
        return Words.choose("suite", name, suites(), Suite::name);
    }

    /** For the rubric's page, such as "matrices of 4×3 and 3×5". */
    String describeShape(String shape);

    /** The cases of one suite, small ones first. */
    List<Trial> suite(Assignment assignment, String suite, long seed);

    /** The sharpest trials of one shape. They also warm a submission up before it is timed on that shape. */
    List<Trial> probes(Assignment assignment, String shape, long seed);

    /** One timed call. */
    Trial timed(Assignment assignment, String shape, long seed);

    /** The trial that an {@link Trial.Explanation#replay} names, or a BadInputException. */
    Trial replay(Assignment assignment, String token);

    /**
     * The bytes of one call's inputs and outputs, which the child allocates whatever the submission does. Throws
     * BadInputException unless this is a shape of the workload.
     */
    long harnessBytes(String shape);

    /** An amount of work. The unit is that of its speed, such as "GFLOP/s". */
    record Work(double amount, String unit) {}

    /** What one call gets done, for a report's charts. */
    Work work(String shape);

    /** A speed in the workload's own unit, such as "41.2 GFLOP/s". */
    String rate(String shape, double seconds);
}
