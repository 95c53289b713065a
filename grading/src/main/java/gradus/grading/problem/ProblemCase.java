package gradus.grading.problem;

import gradus.grading.call.CallTrial;
import gradus.grading.call.Invocation;

/**
 * All that it takes to make one case again.
 *
 * @param workers the threads or ranks, or {@link Invocation#SEQUENTIAL}
 */
record ProblemCase(ProblemFile file, Target target, String pattern, Size size, int workers, long seed)
        implements CallTrial.Case {
    @Override
    public String name() {
        String sharing = workers == Invocation.SEQUENTIAL
                ? ", sequential"
                : workers > 1 ? ", " + workers + " " + target.workers : "";
        return size + ", " + pattern + sharing;
    }

    @Override
    public String token() {
        return pattern + ":" + size + ":" + workers + ":" + Long.toHexString(seed);
    }

    @Override
    public boolean isSmall() {
        return file.work(size) < Sizes.SMALL_WORK / 10;
    }

    ProblemCase with(Size other) {
        return new ProblemCase(file, target, pattern, other, workers, seed);
    }

    ProblemCase on(int count) {
        return new ProblemCase(file, target, pattern, size, count, seed);
    }

    boolean hasEmptyRanks() {
        return target == Target.MPI && workers > size.extents().getFirst();
    }
}
