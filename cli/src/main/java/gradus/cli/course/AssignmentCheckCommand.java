package gradus.cli.course;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import gradus.cli.terminal.ExitStatus;
import gradus.cli.terminal.Subcommand;
import gradus.cli.terminal.Terminal.Style;
import gradus.core.Words;
import gradus.grading.assignment.Assignment;
import gradus.grading.course.Calibration;
import gradus.grading.course.CourseFolder;
import gradus.grading.course.SolutionCheck;
import gradus.grading.course.WrongSolution;
import gradus.grading.engine.AssignmentFile;
import gradus.grading.engine.Grade;
import gradus.grading.engine.Grade.Outcome;
import gradus.grading.engine.Grader;
import gradus.grading.engine.Mode;
import gradus.report.text.Json;
import gradus.report.text.Table;
import java.math.BigDecimal;
import java.math.MathContext;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Function;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(name = "check", description = "Prove that only the right solution earns full marks.")
final class AssignmentCheckCommand extends Subcommand {
    /** Timings on one machine move by about this much from day to day. */
    private static final double THIN_MARGIN = 0.1;

    @Parameters(arity = "0..1", paramLabel = "DIR", description = "The staff's folder (default: the current one).")
    Path directory = Path.of(".");

    @Option(names = "--calibrate", description = "Rewrite the speed thresholds to suit the solution on this machine.")
    boolean calibrate;

    @Override
    protected int run() {
        CourseFolder folder = CourseFolder.of(directory);
        Set<Path> rewritten = new TreeSet<>(folder.refresh()); // First, since it may refuse.
        SolutionCheck check;
        boolean calibrated;
        // A student's mode, since the staff may see replay commands, printed lines and their own hidden cases.
        try (Grader grader = new Grader(Mode.STUDENT)) {
            Function<Assignment, SolutionCheck> both = assignment -> checkBoth(folder, assignment, grader);
            SolutionCheck first = both.apply(AssignmentFile.read(folder.file()));
            Optional<SolutionCheck> second = calibrate ? first.calibrate(folder, both) : Optional.empty();
            calibrated = second.isPresent();
            check = second.orElse(first);
            if (calibrated) {
                first.calibrations().forEach(one -> terminal.labelled("", 0, rewritten(one)));
            }
        }
        rewritten.addAll(folder.refresh());
        List<String> refreshed = rewritten.stream().map(Path::toString).toList();

        print(check, folder);
        List<String> notes = new ArrayList<>();
        if (calibrate && !calibrated) {
            notes.add(
                    "No threshold was rewritten, since this machine did not time the solution steadily, twice in a row.");
        }
        if (!refreshed.isEmpty()) {
            notes.add("Rewrote " + String.join(", ", refreshed) + " to agree with the staff's files.");
        }
        check.solution().protections().stream()
                .filter(line -> line.startsWith("Missing"))
                .forEach(notes::add);
        terminal.line("");
        notes.forEach(note -> terminal.labelled("-", 2, note));
        printVerdict(check);

        terminal.result(json(check)
                .put("calibrated", calibrated)
                .putPOJO("refreshed", refreshed)
                .putPOJO("protections", check.solution().protections()));
        return switch (check.verdict()) {
            case PROVEN -> ExitStatus.DONE;
            case UNPROVEN -> ExitStatus.UNAVAILABLE;
            case FAILED -> ExitStatus.FAILED;
        };
    }

    private static ObjectNode json(SolutionCheck check) {
        ObjectNode json = Json.object()
                .put("assignment", check.assignment().name())
                .put("verdict", Words.of(check.verdict()))
                .putPOJO("problems", check.problems())
                .put("unproven", check.unprovenPoints())
                .putPOJO("solution", json(check.solution()))
                .putPOJO("starter", json(check.starter()));
        ArrayNode wrong = json.putArray("wrong"), speeds = json.putArray("speeds");
        for (WrongSolution one : check.wrong()) {
            wrong.addObject()
                    .put("name", one.name())
                    .put("caught", one.isCaught())
                    .putPOJO("lost", one.lost());
        }
        for (Calibration one : check.calibrations()) {
            speeds.addObject()
                    .put("name", one.item().name())
                    .put("baseline", one.item().baseline())
                    .put("ratio", one.ratio())
                    .put("zero", one.item().zero())
                    .put("full", one.item().full())
                    .put("margin", one.margin())
                    .put("suggestedZero", one.suggestedZero())
                    .put("suggestedFull", one.suggestedFull());
        }
        return json;
    }

    static ObjectNode json(Grade grade) {
        return Json.object()
                .put("score", grade.score())
                .put("maxScore", grade.maxScore())
                .put("withheld", grade.withheld())
                .putPOJO("items", grade.items());
    }

    private SolutionCheck checkBoth(CourseFolder folder, Assignment assignment, Grader grader) {
        terminal.expect(2 * (assignment.eachPart().size() + assignment.rubric().size())
                + WrongSolution.all(folder).size());
        SolutionCheck check = SolutionCheck.of(folder, assignment, grader, terminal::begin);
        terminal.close();
        return check;
    }

    private void print(SolutionCheck check, CourseFolder folder) {
        Grade solution = check.solution(), starter = check.starter();
        List<List<String>> rows = new ArrayList<>();
        for (int index = 0; index < solution.items().size(); index++) {
            Grade.Item item = solution.items().get(index);
            rows.add(List.of(
                    item.name(),
                    plain(item.max()),
                    earned(item),
                    earned(starter.items().get(index))));
        }
        rows.add(List.of("Total", plain(solution.maxScore()), plain(solution.score()), plain(starter.score())));
        terminal.print(
                new Table(check.assignment().title(), List.of("", "points", "solution", "starter"), rows, List.of()));

        if (!check.wrong().isEmpty()) {
            List<List<String>> losses =
                    check.wrong().stream().map(AssignmentCheckCommand::row).toList();
            terminal.print(new Table("The wrong solutions", List.of("", "loses", ""), losses, List.of()));
        }

        List<Calibration> speeds = check.calibrations();
        if (!speeds.isEmpty()) {
            List<String> advice = new ArrayList<>();
            if (speeds.stream().anyMatch(one -> one.margin() < THIN_MARGIN)) {
                advice.add("A margin under 10% can be lost to noise. --calibrate writes the suggested thresholds.");
            }
            if (speeds.stream().anyMatch(one -> one.item().isSteep(solution.maxScore()))) {
                advice.add(
                        "On so steep a scale, a shared machine's noise can move a grade by over 5 in 100. Lower zero, or give speed fewer points.");
            }
            var table = new Table.Builder();
            for (Calibration one : speeds) {
                table.row("", one.item().name())
                        .cell("over", one.item().baseline())
                        .cell("measured", plain(new BigDecimal(one.ratio(), new MathContext(3)).doubleValue()))
                        .cell("zero", plain(one.item().zero()))
                        .cell("full", plain(one.item().full()))
                        .cell("margin", String.format(Locale.ROOT, "%+.0f%%", 100 * one.margin()))
                        .cell("suggested", suggested(one));
            }
            terminal.print(table.titled("The solution's speed", advice));
        }
        String previous = "";
        for (Grade.Item item : solution.items()) {
            if (item.outcome() != Outcome.PASSED
                    && item.outcome() != Outcome.UNMARKED
                    && !item.reason().equals(previous)) {
                explain("The solution, " + item.name(), item, folder.solution());
            }
            previous = item.reason();
        }
        for (WrongSolution wrong : check.wrong()) {
            wrong.grade().items().stream()
                    .filter(item -> !wrong.ran() && item.mistake() != null)
                    .limit(1)
                    .forEach(item -> explain("The wrong solution " + wrong.name(), item, folder.solution()));
        }
        SolutionCheck.refusalIn(starter).ifPresent(item -> explain("The starter", item, folder.starter()));
    }

    private void explain(String heading, Grade.Item item, Path project) {
        terminal.heading(heading);
        CheckCommand.paragraph(item.reason(), terminal);
        item.feedback().forEach(text -> CheckCommand.paragraph(CheckCommand.withFolder(text, project), terminal));
    }

    private void printVerdict(SolutionCheck check) {
        String proven = "the solution earns full marks, and the starter none."
                + (check.wrong().isEmpty() ? "" : " Every wrong solution loses points.");
        String unproven = check.unprovenPoints() == 0
                ? "this machine could not judge a wrong solution. Check again when it is quiet."
                : "this machine cannot judge " + plain(check.unprovenPoints()) + " of the "
                        + plain(check.assignment().maxScore()) + " points. Check again on the machine that will grade.";
        switch (check.verdict()) {
            case PROVEN -> terminal.labelled(terminal.styled(Style.GOOD, "Proven:"), 8, proven);
            case UNPROVEN -> terminal.labelled(terminal.styled(Style.WARNING, "Unproven:"), 10, unproven);
            case FAILED ->
                terminal.labelled(terminal.styled(Style.BAD, "Failed:"), 8, String.join(" ", check.problems()));
        }
    }

    private static List<String> row(WrongSolution wrong) {
        String lost = wrong.ran() ? String.join(", ", wrong.lost()) : "(refused)";
        return List.of(
                wrong.name(), lost, wrong.isCaught() ? "caught" : wrong.isUnproven() ? "unproven" : "NOT CAUGHT");
    }

    private static String rewritten(Calibration one) {
        String before = plain(one.item().zero()) + " to " + plain(one.item().full());
        return one.item().name() + " now runs from " + suggested(one) + "; it was " + before + ".";
    }

    private static String suggested(Calibration one) {
        return plain(one.suggestedZero()) + " to " + plain(one.suggestedFull());
    }

    private static String earned(Grade.Item item) {
        return switch (item.outcome()) {
            case WITHHELD -> "unproven";
            case UNMARKED -> "by hand";
            default -> plain(item.earned());
        };
    }

    private static String plain(double number) {
        return Words.decimal(number, 4);
    }
}
