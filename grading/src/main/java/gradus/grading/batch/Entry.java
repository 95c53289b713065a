package gradus.grading.batch;

import gradus.grading.engine.Grade;
import gradus.grading.intake.HandIn;
import gradus.grading.intake.Student;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * All that is kept about one student. As JSON it is the stored format, so a change here needs a new {@link #FORMAT}.
 *
 * @param graded the last grade, if there ever was one
 * @param fault why the last try gave no grade
 */
public record Entry(
        int format,
        String assignment,
        Student student,
        String origin,
        HandIn handIn,
        @Nullable Graded graded,
        @Nullable String fault) {
    static final int FORMAT = 2;

    /**
     * A grade, and the SHA-256 digests of what it is a grade of.
     *
     * @param runDigest of only those parts of the assignment that decide what is run
     */
    public record Graded(
            String date,
            String assignmentDigest,
            String runDigest,
            String sourcesDigest,
            List<String> remarks,
            Grade grade) {}

    public Entry with(HandIn told) {
        return new Entry(FORMAT, assignment, student, origin, told, graded, fault);
    }

    Entry with(Graded rescored) {
        return new Entry(FORMAT, assignment, student, origin, handIn, rescored, fault);
    }
}
