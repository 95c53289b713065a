package gradus.grading.batch;

import gradus.grading.intake.Submission;
import gradus.platform.FileErrors;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.Collectors;
import org.apache.commons.codec.digest.DigestUtils;

/** What tells whether a stored grade still holds. File times play no part, so a folder may be copied or moved. */
public final class Digests {
    private Digests() {}

    public static String of(Path assignmentFile) {
        try {
            return DigestUtils.sha256Hex(Files.readAllBytes(assignmentFile));
        } catch (IOException e) {
            throw FileErrors.unreadable(assignmentFile, e);
        }
    }

    static String of(Submission submission) {
        return DigestUtils.sha256Hex(
                switch (submission.content()) {
                    case Submission.Sources(var files) ->
                        files.entrySet().stream()
                                .map(file -> DigestUtils.sha256Hex(file.getValue()) + " " + file.getKey() + "\n")
                                .collect(Collectors.joining());
                    case Submission.Refused(String reason) -> reason;
                    case Submission.Unreadable(String reason) -> reason;
                });
    }
}
