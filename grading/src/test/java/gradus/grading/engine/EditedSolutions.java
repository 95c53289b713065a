package gradus.grading.engine;

import static org.assertj.core.api.Assertions.assertThat;

import gradus.grading.assignment.Assignment;
import gradus.grading.course.ShippedAssignment;
import gradus.grading.engine.Grade.Item;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/** The shipped solutions, with a mistake put in. */
final class EditedSolutions {
    private EditedSolutions() {}

    /** The lesson's file up to its limits, and then this text. */
    static Assignment assignment(ShippedAssignment shipped, String rest) {
        String text = shipped.assignmentText();
        return AssignmentFile.parse(shipped.id(), text.substring(0, text.indexOf("[limits]")) + rest, shipped);
    }

    /** Writes the solution's sources. The edits are pairs: some code, with any spacing, and what replaces it. */
    static Path solution(ShippedAssignment shipped, Path folder, String... edits) {
        boolean[] applied = new boolean[edits.length / 2];
        shipped.files().forEach((name, original) -> {
            String text = original;
            if (name.startsWith("solution/src") && !name.matches(".*/(\\w*Main|Example)\\.java")) {
                for (int edit = 0; edit < applied.length; edit++) {
                    Matcher found = anySpacing(edits[2 * edit]).matcher(text);
                    applied[edit] |= found.find();
                    text = found.replaceAll(Matcher.quoteReplacement(edits[2 * edit + 1]));
                }
                Fixture.write(folder, name, text);
            }
        });
        for (int edit = 0; edit < applied.length; edit++) {
            assertThat(applied[edit]).as("the solution has %s", edits[2 * edit]).isTrue();
        }
        return folder;
    }

    /** All that a student is told of an edited solution that must fail this suite. */
    static String failure(ShippedAssignment shipped, String suite, Path folder, String... edits) {
        Assignment assignment = assignment(shipped, Fixture.cases("Cases", "suites = ['" + suite + "']"));
        Item item = Fixture.grade(Fixture.STUDENT, assignment, solution(shipped, folder, edits))
                .items()
                .getFirst();
        assertThat(item.outcome()).as(item.reason()).isEqualTo(Grade.Outcome.FAILED);
        return Fixture.text(item);
    }

    private static Pattern anySpacing(String code) {
        return Pattern.compile(
                Arrays.stream(code.split(" ", -1)).map(Pattern::quote).collect(Collectors.joining("\\s*")));
    }
}
