package gradus.grading.engine;

/** Who runs the grader. */
public enum Mode {
    /** Shows seeds, replay commands and what the submission printed. */
    STUDENT,
    /** Hides those, since its feedback goes back to a student, and takes longer over a close timing. */
    STAFF
}
