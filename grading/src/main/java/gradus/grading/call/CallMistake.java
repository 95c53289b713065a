package gradus.grading.call;

import gradus.core.Words;
import gradus.grading.assignment.Trial.Diagnosis;

/** The mistakes that show in the same way in any problem. Their words hold no size, since a hidden case shows them too. */
public enum CallMistake {
    RACE("a race. The same input gives different results from one call to the next. Look for a variable that threads"
            + " share, or for a test and an update that are two steps where they must be one atomic step."),
    NO_JOIN("the method returns while its threads still work. Wait for them all first."),
    STATE("something is kept from an earlier call, perhaps in a static field. In a new process this case passes."),
    HANG("an endless loop or a deadlock, since this case is tiny. Look for a step of zero, or a wait for a worker that"
            + " has nothing to do.");

    private final String words;

    CallMistake(String words) {
        this.words = words;
    }

    public Diagnosis diagnosis() {
        return new Diagnosis(Words.of(this), words);
    }
}
