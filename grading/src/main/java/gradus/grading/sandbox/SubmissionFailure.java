package gradus.grading.sandbox;

import java.util.List;

/** The submission is at fault. Any other exception during a grading is the grader's own fault. */
public final class SubmissionFailure extends RuntimeException {

    /** What went wrong, in words that say nothing of the input, so that they can be shown for a hidden case. */
    public enum Cause {
        REFUSED("It was refused."),
        WRONG("The result is wrong."),
        THREW("It threw an exception."),
        TOO_SLOW("It ran out of time."),
        STOPPED("It ended early or went past a limit.");

        public final String words;

        Cause(String words) {
            this.words = words;
        }
    }

    private final Cause how;
    private final List<String> details;

    /** The reason is a plain sentence or two. A detail that starts with a space is a line to show as it is. */
    public SubmissionFailure(Cause how, String reason, List<String> details) {
        super(reason);
        this.how = how;
        this.details = details;
    }

    public SubmissionFailure(Cause how, String reason) {
        this(how, reason, List.of());
    }

    public Cause how() {
        return how;
    }

    public String reason() {
        return String.valueOf(getMessage());
    }

    public List<String> details() {
        return details;
    }
}
