package gradus.grading.course;

import static java.util.stream.Collectors.joining;

import gradus.grading.assignment.Assignment;
import gradus.grading.assignment.RubricItem;
import gradus.grading.sandbox.SandboxLimits;
import java.math.BigDecimal;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;

/** An assignment's points and limits, in Markdown. A handout links to this, and so holds no figure that could go stale. */
final class RubricPage {
    private RubricPage() {}

    static String of(Assignment assignment) {
        SandboxLimits limits = assignment.limits();
        String items = assignment.rubric().stream()
                .map(item -> "| " + item.name().replace("|", "\\|") + " | " + plain(item.points()) + " | " + rule(item)
                        + " |")
                .collect(joining("\n"));
        return """
                # Rubric: %s

                | Item | Points | How to earn them |
                |---|---:|---|
                %s
                | **Total** | **%s** | |

                An item of cases is all or nothing, and the grader may add hidden shapes to it. The other items count only
                once every case passes.

                Speed is a ratio to a public rung of Gradus that is timed in the same run, on the same machine. Between the
                two thresholds, every 10%% that you gain earns the same. A machine that cannot judge an item withholds
                its points, which are then neither earned nor lost.

                | Limit | |
                |---|---|
                | Cores for timing | %s |
                | Time | %s for one call, and %s for all |
                | Java heap | %s MB |
                | Output | %s KB in one call |
                %s""".formatted(
                        assignment.title(),
                        items,
                        plain(assignment.maxScore()),
                        assignment.threads(),
                        seconds(limits.call()),
                        seconds(limits.total()),
                        limits.memoryMb(),
                        limits.outputKb(),
                        apis(assignment));
    }

    private static String rule(RubricItem item) {
        List<String> parts = new ArrayList<>();
        switch (item) {
            case RubricItem.Cases cases -> {
                add(parts, "Pass the cases of ", cases.suites(), " and ");
                add(parts, "Be right on ", cases.shapes(), " and ");
            }
            case RubricItem.Technique technique -> {
                add(parts, "Use ", technique.uses(), " or ");
                add(parts, "Do without ", technique.avoids(), " and ");
            }
            case RubricItem.Manual manual ->
                parts.add("Write your answers in `" + manual.file() + "`. The staff mark them.");
            case RubricItem.Speed speed ->
                parts.add("On `" + speed.shape() + "`, points begin at " + plain(speed.zero()) + " times the speed of `"
                        + speed.baseline() + "`, and are full at " + plain(speed.full()) + " times.");
        }
        return String.join(" ", parts);
    }

    private static String apis(Assignment assignment) {
        if (!assignment.language().suffixes().contains(".java")) {
            return "";
        }
        List<String> parts = new ArrayList<>(List.of("Plain computation: arrays, collections, streams and printing."));
        add(parts, "Also ", assignment.allow(), " and ");
        add(parts, "Not ", assignment.deny(), " or ");
        return "| Allowed APIs | " + String.join(" ", parts) + " |\n";
    }

    private static void add(List<String> sentences, String start, List<String> names, String between) {
        if (!names.isEmpty()) {
            sentences.add(names.stream().map(name -> "`" + name + "`").collect(joining(between, start, ".")));
        }
    }

    private static String seconds(Duration duration) {
        return plain(duration.toMillis() / 1e3) + " s";
    }

    private static String plain(double number) {
        return BigDecimal.valueOf(Math.round(number * 1e4), 4)
                .stripTrailingZeros()
                .toPlainString();
    }
}
