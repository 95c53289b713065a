package gradus.grading.platform;

import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.core.json.JsonWriteFeature;
import com.fasterxml.jackson.databind.json.JsonMapper;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import gradus.grading.batch.Feedback;
import gradus.grading.engine.Grade;
import gradus.grading.engine.Grade.Outcome;
import java.util.List;
import java.util.UUID;
import org.apache.commons.io.function.Uncheck;

/** A service that runs the grader on each submission. */
public enum Platform {
    GRADESCOPE,
    AUTOLAB,
    ACTIONS;

    private static final JsonMapper JSON =
            JsonMapper.builder().enable(JsonWriteFeature.ESCAPE_NON_ASCII).build();

    /** The grade as this platform reads it: Gradescope's results.json, or the others' standard output. */
    public String report(String title, List<String> remarks, Grade grade) {
        return switch (this) {
            case GRADESCOPE -> gradescope(remarks, grade);
            case AUTOLAB -> Feedback.of(title, remarks, grade) + autolab(grade);
            case ACTIONS -> actions(Feedback.of(title, remarks, grade), grade);
        };
    }

    /** Gradescope insists on a total. A withheld item has no score and no status, so that it does not show as failed. */
    private static String gradescope(List<String> remarks, Grade grade) {
        ObjectNode results = JSON.createObjectNode()
                .put("score", grade.score())
                .put("output", Feedback.summary(remarks, grade))
                .put("output_format", "text")
                .put("test_output_format", "text")
                .put("test_name_format", "text")
                .put("stdout_visibility", "hidden");
        results.putObject("extra_data")
                .put("format", 1)
                .put("withheld", grade.withheld())
                .put("fault", grade.fault())
                .putPOJO("protections", grade.protections());
        ArrayNode tests = results.putArray("tests");
        ArrayNode leaderboard = results.putArray("leaderboard");
        for (Grade.Item item : grade.items()) {
            ObjectNode test = tests.addObject().put("output", Feedback.details("", item));
            if (!Feedback.isJudged(item)) {
                test.put("name", Feedback.title(item));
            } else {
                test.put("name", item.name())
                        .put("score", item.earned())
                        .put("max_score", item.max())
                        .put("status", item.outcome() == Outcome.PASSED ? "passed" : "failed");
            }
            if (item.timing() != null && item.outcome() != Outcome.WITHHELD) {
                leaderboard
                        .addObject()
                        .put("name", item.name())
                        .put("value", item.timing().ratio());
            }
        }
        return line(results);
    }

    /** A null leaves the problem ungraded. With no key at all, Autolab would give zeros. */
    private static String autolab(Grade grade) {
        ObjectNode result = JSON.createObjectNode();
        ObjectNode scores = result.putObject("scores");
        for (Grade.Item item : grade.items()) {
            scores.put(item.name(), Feedback.isJudged(item) ? Double.valueOf(item.earned()) : null);
        }
        // Before it parses the line, Autolab puts quotes round every word that a colon follows, even inside a name.
        String escaped = line(result).replaceAll("(?<=[a-zA-Z0-9]):", "\\\\u003a");
        return line(JSON.createObjectNode().put("_presentation", "semantic")) + escaped;
    }

    /** The runner takes "::name::" in the log for a command, so commands are off while the feedback quotes a student. */
    private static String actions(String feedback, Grade grade) {
        String token = UUID.randomUUID().toString();
        String log = "::stop-commands::" + token + "\n" + feedback + "::" + token + "::\n";
        if (grade.fault() != null) {
            return log + "::error title=Grader fault::This is no grade. Run the job again.\n";
        }
        if (grade.withheld() > 0) {
            log += "::warning title=Points withheld::" + Feedback.total(grade) + "\n";
        }
        double judged = Feedback.judged(grade);
        return log + "::notice title=Autograding complete::Points " + Feedback.points(grade.score()) + "/"
                + Feedback.points(judged) + "\n::notice title=Autograding report::"
                + line(JSON.createObjectNode().put("totalPoints", grade.score()).put("maxPoints", judged));
    }

    /** For the page of an Actions job. It is Markdown, in which only an indented block stays text whatever it holds. */
    public static String stepSummary(String title, List<String> remarks, Grade grade) {
        return Feedback.of(title, remarks, grade).lines().collect(joining("\n    ", "\n    ", "\n"));
    }

    private static String line(ObjectNode json) {
        return Uncheck.apply(JSON::writeValueAsString, json) + "\n";
    }
}
