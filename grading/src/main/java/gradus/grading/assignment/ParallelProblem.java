package gradus.grading.assignment;

import java.util.List;

/** A problem whose calls say how many threads or ranks to use, so that the grader can watch them share the work. */
public interface ParallelProblem extends GradedProblem {
    /** A call that is the same in every grading. */
    Trial onWorkers(String shape, int workers);

    /** For the rubric's page: what is divided by what "must happen one after another". */
    default String describeWork() {
        return "all your multiplications by those";
    }

    /** The operations that a call needs. */
    long operations(String shape);

    /**
     * Shapes on which races are looked for, from tiny to large. The large ones are for code that stays on one thread
     * below some size.
     */
    List<String> raceShapes();

    /** One of many calls of that shape, the same in every grading, with values that bring the threads into conflict. */
    Trial raceCase(String shape, int threads, int index);
}
