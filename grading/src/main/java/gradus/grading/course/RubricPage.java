package gradus.grading.course;

import static java.util.stream.Collectors.joining;

import gradus.core.Words;
import gradus.grading.assignment.Assignment;
import gradus.grading.assignment.CountedProblem;
import gradus.grading.assignment.GradedProblem;
import gradus.grading.assignment.LatePolicy;
import gradus.grading.assignment.ParallelProblem;
import gradus.grading.assignment.RubricItem;
import gradus.grading.sandbox.SandboxLimits;
import java.time.format.DateTimeFormatter;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.stream.Stream;

/** An assignment's points and limits, in Markdown. A handout links to this, and so holds no figure that could go stale. */
final class RubricPage {
    private static final DateTimeFormatter DEADLINE =
            DateTimeFormatter.ofPattern("EEEE d MMMM uuuu 'at' HH:mm '(UTC'xxx')'", Locale.ENGLISH);

    private RubricPage() {}

    static String of(Assignment assignment) {
        String items = assignment.rubric().stream()
                .map(item -> "| " + item.name().replace("|", "\\|") + " | " + plain(item.points()) + " | "
                        + rule(item, problemOf(item, assignment)) + " |")
                .collect(joining("\n"));
        return """
                # Rubric: %s

                | Item | Points | How to earn them |
                |---|---:|---|
                %s
                | **Total** | **%s** | |

                An item is all or nothing, unless its points begin at one figure and are full at another. Between two such
                figures, every 10%% that you gain earns the same. The staff's grader may try a few more sizes than are
                listed here.

                Each item is lost only for its own mistake, with two exceptions. Nothing else can be judged while the main
                result is wrong, and speed counts only once every answer is right.

                Whatever your speed is compared with is timed in the same run, on the same machine.
                If a machine is too small or too busy to judge an item, its points are withheld: neither earned nor lost.

                %s%s""".formatted(
                assignment.title(), items, plain(assignment.maxScore()), late(assignment), limitsOfAll(assignment));
    }

    private static String late(Assignment assignment) {
        LatePolicy policy = assignment.late();
        if (policy == null) {
            return "";
        }
        return "The deadline is " + DEADLINE.format(policy.due())
                + (policy.grace().isZero()
                        ? ""
                        : ", with " + Words.count(policy.grace().toMinutes(), "minute") + " of grace")
                + ". Each day that has begun after that costs " + plain(policy.percentPerDay())
                + "% of the assignment's points"
                + (policy.mostPercent() < 100 ? ", up to " + plain(policy.mostPercent()) + "%" : "") + ".\n\n";
    }

    private static GradedProblem problemOf(RubricItem item, Assignment assignment) {
        return assignment.parts().stream()
                .filter(part -> part.rubric().contains(item))
                .findFirst()
                .orElse(assignment)
                .problem();
    }

    private static String limitsOfAll(Assignment assignment) {
        if (assignment.parts().isEmpty()) {
            return limits(assignment);
        }
        return assignment.parts().stream()
                .map(part -> "## " + part.title() + "\n\nThe grader calls `" + part.entryFile()
                        + "`. To check this part alone: `gradus check --part " + part.name() + "`\n\n" + limits(part))
                .collect(joining(
                        "\n",
                        "Each part is judged alone. One that is missing or broken costs only its own points.\n\n",
                        ""));
    }

    private static String limits(Assignment assignment) {
        SandboxLimits limits = assignment.limits();
        return """
                | Limit | |
                |---|---|
                | Cores that speed is measured on | %s |
                | Time | %s for one call, and %s for all |
                | Java heap | %s MB |
                | Output | %s KB in one call |
                %s""".formatted(
                        assignment.threads(),
                        Words.seconds(limits.call()),
                        Words.seconds(limits.total()),
                        limits.memoryMb(),
                        limits.outputKb(),
                        apis(assignment));
    }

    private static String rule(RubricItem item, GradedProblem problem) {
        return switch (item) {
            case RubricItem.Cases cases ->
                Stream.concat(
                                cases.suites().stream()
                                        .map(suite -> problem.suiteNamed(suite).description()),
                                cases.shapes().stream().map(problem::describeShape))
                        .collect(joining("; ", "Get these right: ", "."));
            case RubricItem.Technique technique -> {
                List<String> parts = new ArrayList<>();
                add(parts, "Use ", technique.uses(), " or ");
                add(parts, "Do without ", technique.avoids(), " and ");
                yield String.join(" ", parts);
            }
            case RubricItem.Manual manual -> "Write your answers in `" + manual.file() + "`. The staff mark them.";
            case RubricItem.Races races ->
                "Stay right on " + races.threads() + " threads, in whatever order the grader lets them run.";
            case RubricItem.LockFree _ ->
                "When the grader pauses one thread, the others must still finish their work. They"
                        + " may wait for its result, but not for a lock of any kind. This counts only without a race.";
            case RubricItem.Parallelism parallel ->
                "Share the work. On " + parallel.threads() + " threads, for "
                        + problem.describeShape(parallel.shape())
                        + ", the grader divides " + ((ParallelProblem) problem).describeWork()
                        + " that must happen one after another. That is the speedup which your program allows. "
                        + scale(parallel, "");
            case RubricItem.Messages messages -> messages(messages, problem);
            case RubricItem.Sharing sharing ->
                "Share the work among " + sharing.ranks() + " ranks or GPUs. For "
                        + problem.describeShape(sharing.shape())
                        + ", the grader divides the multiplications that are needed by those that come one after another."
                        + " That is the speedup which your program allows. " + scale(sharing, "");
            case RubricItem.Calls calls ->
                "On " + calls.ranks() + " ranks, for " + problem.describeShape(calls.shape()) + ", call `"
                        + String.join("` or `", calls.calls()) + "`."
                        + (calls.leastElements() == 0
                                ? ""
                                : " The counts that all ranks pass must add up to " + calls.leastElements()
                                        + " elements or more.")
                        + (calls.leastTags() == 0 ? "" : " Use at least " + calls.leastTags() + " different tags.");
            case RubricItem.Counts counts ->
                "For " + problem.describeShape(counts.shape()) + ", the simulated GPU counts " + counts.measure().words
                        + ". The grader divides " + ((CountedProblem) problem).describeCount(counts.baseline())
                        + " by your count. "
                        + scale(counts, "");
            case RubricItem.Speed speed ->
                "For " + problem.describeShape(speed.shape()) + ", your speed is compared with"
                        + " that of " + problem.describeBaseline(speed.baseline()) + ". "
                        + scale(speed, " times its speed");
        };
    }

    private static String scale(RubricItem.Scaled item, String unit) {
        return "Points begin at " + plain(item.zero()) + unit + ", and are full at " + plain(item.full()) + ".";
    }

    private static String messages(RubricItem.Messages item, GradedProblem problem) {
        String which = switch (item.which()) {
            case "bulk" -> "the messages of 1 KB or more";
            case "final" -> "the small messages that follow a rank's last one of 1 KB or more";
            default -> "all messages";
        };
        return RubricItem.Messages.MEASURES.stream()
                .filter(item.limits()::containsKey)
                .map(measure -> plain(item.limits().getOrDefault(measure, 0.0))
                        + switch (measure) {
                            case "chain" -> " in the longest chain, in which each must wait for the one before";
                            case "partners" -> " ranks that any one rank sends to, or receives from";
                            default -> " " + measure + " in all";
                        })
                .collect(joining(
                        "; ",
                        "On " + item.ranks() + " ranks, for " + problem.describeShape(item.shape())
                                + ", the grader counts " + which + ". The limits are: ",
                        "."));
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
            String others = String.join("`, `", names.subList(0, names.size() - 1));
            sentences.add(
                    start + (others.isEmpty() ? "" : "`" + others + "`" + between) + "`" + names.getLast() + "`.");
        }
    }

    private static String plain(double number) {
        return Words.decimal(number, 4);
    }
}
