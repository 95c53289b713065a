package gradus.grading.intake;

import java.util.List;
import java.util.SortedMap;

/**
 * One student's work.
 *
 * @param origin where it was found: an absolute path, which may lead on into an archive
 * @param remarks what the gradebook should say besides the score, such as "Late."
 */
public record Submission(Student student, String origin, Content content, List<String> remarks) {

    /** What reading it came to. */
    public sealed interface Content {}

    /** The source files by their relative paths, which have '/' between the names and lead nowhere outside. */
    public record Sources(SortedMap<String, byte[]> files) implements Content {}

    /** The student's failure: there is nothing that could be compiled. */
    public record Refused(String reason) implements Content {}

    /** This machine's failure, such as a folder without read permission. */
    public record Unreadable(String reason) implements Content {}

    public Submission as(Student other) {
        return new Submission(other, origin, content, remarks);
    }
}
