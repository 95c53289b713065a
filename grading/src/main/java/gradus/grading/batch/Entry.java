package gradus.grading.batch;

import gradus.grading.engine.Grade;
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
        @Nullable Graded graded,
        @Nullable String fault) {
    static final int FORMAT = 1;

    /** A grade, and the SHA-256 digests of what it is a grade of. */
    public record Graded(
            String date, String assignmentDigest, String sourcesDigest, List<String> remarks, Grade grade) {}

    /** The gradebook's word for an entry. Only the first is final. */
    public enum Status {
        GRADED,
        WITHHELD,
        /** The assignment file has changed since. */
        OUTDATED,
        GRADER_FAULT
    }

    public Status status(String assignmentDigest) {
        if (graded == null || fault != null) {
            return Status.GRADER_FAULT;
        }
        if (!graded.assignmentDigest.equals(assignmentDigest)) {
            return Status.OUTDATED;
        }
        return graded.grade.withheld() > 0 ? Status.WITHHELD : Status.GRADED;
    }

    /** Null where nothing at all was judged, since that is not a zero. */
    public @Nullable Double score() {
        return graded == null || graded.grade.withheld() == graded.grade.maxScore() ? null : graded.grade.score();
    }
}
