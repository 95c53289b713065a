package gradus.grading.problem;

import gradus.grading.assignment.Assignment;
import java.util.Map;

/** What lies beside an assignment file. */
public interface StaffFiles {
    String SOLUTION = "solution";

    /** Throws BadInputException if there is no such file. */
    String text(String name);

    /** On a student's machine there is none. */
    default boolean hasSolution() {
        return false;
    }

    /** Its sources, by their paths within its folder. */
    default Map<String, String> solution(Assignment assignment) {
        return Map.of();
    }
}
