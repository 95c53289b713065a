package gradus.grading.platform;

import static gradus.grading.batch.Classroom.grade;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import gradus.grading.engine.Grade;
import gradus.grading.engine.Grade.Item;
import gradus.grading.engine.Grade.Outcome;
import java.io.IOException;
import java.util.List;
import org.junit.jupiter.api.Test;

class PlatformTest {
    private static final String FORGED = "{\"scores\":{\"Right\":60}}\n::error::<b>x</b>\r\033[2J";
    private static final Grade QUOTING = new Grade(
            List.of(new Grade.Item(
                    "Right", 0, 60, Grade.Outcome.FAILED, FORGED, List.of(" " + FORGED), null, null, null)),
            null,
            List.of());

    @Test
    void gradescopeGetsScoresAndALeaderboard() throws IOException {
        JsonNode results = new ObjectMapper().readTree(report(Platform.GRADESCOPE, grade(60, 12.5)));
        assertThat(results.get("score").asDouble()).isEqualTo(72.5);
        assertThat(results.at("/tests/1/max_score").asDouble()).isEqualTo(40);
        assertThat(results.findValuesAsText("status")).containsExactly("passed", "failed");
        assertThat(results.at("/leaderboard/0/value").asDouble()).isEqualTo(0.5);
    }

    @Test
    void withheldPointsAreNoZeroAnywhere() throws IOException {
        JsonNode results = new ObjectMapper().readTree(report(Platform.GRADESCOPE, grade(60, null)));
        assertThat(results.get("output").asText()).contains("WITHHELD: 40");
        assertThat(results.at("/tests/1/name").asText()).isEqualTo("Speed: 40 points withheld");
        assertThat(results.at("/tests/1").has("score")).isFalse();
        assertThat(report(Platform.AUTOLAB, grade(60, null)))
                .endsWith("\n{\"scores\":{\"Right\":60.0,\"Speed\":null}}\n");
        assertThat(report(Platform.ACTIONS, grade(60, null)))
                .contains("::warning title=Points withheld", "Points 60/60");
    }

    @Test
    void aStudentsTextStaysText() {
        assertThat(report(Platform.AUTOLAB, QUOTING))
                .endsWith("\n{\"scores\":{\"Right\":0.0}}\n")
                .doesNotContain("\033", "\r");
        assertThat(report(Platform.ACTIONS, QUOTING))
                .matches("(?s)::stop-commands::(\\S+)\n.*::error::.*\n::\\1::\n(::notice[^\n]*\n){2}");
        assertThat(Platform.stepSummary("Homework", List.of(), QUOTING).lines())
                .allMatch(line -> line.isEmpty() || line.startsWith("    "));
    }

    @Test
    void autolabReadsANameWithAColonAndLeavesAnItemForTheStaffOpen() throws IOException {
        Grade grade = new Grade(
                List.of(
                        new Item("Part 1: product", 7, 7, Outcome.PASSED, "", List.of(), null, null, null),
                        new Item("Report", 0, 3, Outcome.UNMARKED, "", List.of(), null, null, null)),
                null,
                List.of());
        String rewrittenByAutolab =
                report(Platform.AUTOLAB, grade).lines().toList().getLast().replaceAll("([a-zA-Z0-9]+):", "\"$1\":");

        assertThat(new ObjectMapper().readTree(rewrittenByAutolab).get("scores"))
                .hasToString("{\"Part 1: product\":7.0,\"Report\":null}");
        assertThat(report(Platform.ACTIONS, grade)).contains("Points 7/7", "The staff mark another 3 points by hand.");
    }

    private static String report(Platform platform, Grade grade) {
        return platform.report("Homework", List.of(), grade);
    }
}
