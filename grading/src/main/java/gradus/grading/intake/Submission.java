package gradus.grading.intake;

import static org.apache.commons.codec.digest.DigestUtils.sha256Hex;

import java.util.List;
import java.util.SortedMap;
import java.util.stream.Collectors;

/**
 * One student's work.
 *
 * @param origin where it was found: an absolute path, which may lead on into an archive
 * @param answers the files of written answers, by the names that the rubric gives them
 * @param remarks what the gradebook should say besides the score, such as "Late."
 */
public record Submission(
        Student student,
        String origin,
        Content content,
        SortedMap<String, byte[]> answers,
        List<String> remarks,
        HandIn handIn) {

    /** The outcome of reading it. */
    public sealed interface Content {
        /** Tells whether a stored grade is of this work. File times play no part, so a folder may be copied or moved. */
        default String digest() {
            return sha256Hex(
                    switch (this) {
                        case Sources(var files) ->
                            files.entrySet().stream()
                                    .map(file -> sha256Hex(file.getValue()) + " " + file.getKey() + "\n")
                                    .collect(Collectors.joining());
                        case Refused(String reason) -> reason;
                        case Unreadable(String reason) -> reason;
                    });
        }
    }

    /** The source files by their relative paths, which have '/' between the names and lead nowhere outside. */
    public record Sources(SortedMap<String, byte[]> files) implements Content {}

    /** The student's failure: there is nothing that could be compiled. */
    public record Refused(String reason) implements Content {}

    /** This machine's failure, such as a folder without read permission. */
    public record Unreadable(String reason) implements Content {}

    public Submission as(Student other, HandIn told) {
        return new Submission(other, origin, content, answers, remarks, told);
    }
}
