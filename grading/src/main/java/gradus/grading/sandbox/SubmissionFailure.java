package gradus.grading.sandbox;

import java.util.List;

/** The submission is at fault. Any other exception during a grading is the grader's own fault. */
public final class SubmissionFailure extends RuntimeException {

    /** What went wrong, in words that say nothing of the input, so that they can be shown for a hidden case. */
    public enum Cause {
        REFUSED("It was refused."),
        WRONG("The result is wrong."),
        THREW("It threw an exception."),
        STUCK("Its threads stopped getting further."),
        TOO_SLOW("It ran out of time."),
        TOO_MANY_THREADS("It started too many threads."),
        STOPPED("It ended early or went past a limit.");

        public final String words;

        Cause(String words) {
            this.words = words;
        }
    }

    /** Which part of an answer is wrong, so that an item is not failed for another item's fault. */
    public enum Part {
        /** The product or the dispatch; also any failure that leaves no answer at all. */
        MAIN,
        /** The main part is right, but not what follows from it: the minima, or the combine. */
        DERIVED,
        /** All is right but a last detail of the derived part: the second minimum. */
        DETAIL
    }

    private final Cause how;
    private final Part part;
    private final List<String> details;

    /** The reason is a plain sentence or two. A detail that starts with a space is a line to show as it is. */
    public SubmissionFailure(Cause how, Part part, String reason, List<String> details) {
        super(reason);
        this.how = how;
        this.part = part;
        this.details = details;
    }

    public SubmissionFailure(Cause how, String reason, List<String> details) {
        this(how, Part.MAIN, reason, details);
    }

    public SubmissionFailure(Cause how, String reason) {
        this(how, reason, List.of());
    }

    public Cause how() {
        return how;
    }

    /** Whether the child has outlived the failure, and so can tell of the call. */
    public boolean isSurvived() {
        return how == Cause.WRONG || how == Cause.THREW;
    }

    /** Whether a limit was passed, which the scheduler's own cost could explain. */
    public boolean isLimit() {
        return how == Cause.TOO_SLOW || how == Cause.STOPPED || how == Cause.TOO_MANY_THREADS;
    }

    public Part part() {
        return part;
    }

    public String reason() {
        return String.valueOf(getMessage());
    }

    public List<String> details() {
        return details;
    }
}
