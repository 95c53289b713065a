package gradus.grading.engine;

import gradus.core.BadInputException;
import gradus.grading.assignment.Assignment;
import gradus.grading.problem.StaffFiles;
import gradus.grading.sandbox.SubmissionFailure;
import gradus.platform.FileErrors;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;

/** The folder of an assignment file on disk. */
record StaffFolder(Path file) implements StaffFiles {
    @Override
    public String text(String name) {
        Path beside = file.resolveSibling(name);
        if (!Files.isRegularFile(beside)) {
            throw new BadInputException("There is no " + beside + ". It is the staff's file, and belongs beside "
                    + AssignmentFile.NAME + ".");
        }
        return AssignmentFile.text(beside);
    }

    @Override
    public boolean hasSolution() {
        return Files.isDirectory(file.resolveSibling(SOLUTION));
    }

    @Override
    public Map<String, String> solution(Assignment assignment) {
        Path folder = file.resolveSibling(SOLUTION);
        try {
            return Sources.of(folder, assignment);
        } catch (SubmissionFailure e) {
            throw new BadInputException("The staff's " + folder + " cannot be the baseline. " + e.reason(), e);
        } catch (IOException e) {
            throw FileErrors.unreadable(folder, e);
        }
    }
}
