package gradus.cli.course;

import static gradus.grading.batch.Feedback.points;

import com.fasterxml.jackson.databind.node.ObjectNode;
import gradus.cli.bench.BenchRun;
import gradus.cli.terminal.ExitStatus;
import gradus.cli.terminal.ShellCommand;
import gradus.cli.terminal.Subcommand;
import gradus.cli.terminal.Terminal;
import gradus.cli.terminal.Terminal.Style;
import gradus.core.BadInputException;
import gradus.core.GradusException;
import gradus.core.RunFailedException;
import gradus.grading.assignment.Assignment;
import gradus.grading.assignment.RubricItem;
import gradus.grading.batch.Feedback;
import gradus.grading.course.CourseFolder;
import gradus.grading.engine.AssignmentFile;
import gradus.grading.engine.Grade;
import gradus.grading.engine.Grade.Item;
import gradus.grading.engine.Grade.Outcome;
import gradus.grading.engine.Grader;
import gradus.grading.engine.History;
import gradus.grading.engine.Mode;
import gradus.grading.engine.SpeedupSurvey;
import gradus.grading.engine.SurveyPlan;
import gradus.harness.results.Result;
import gradus.harness.results.Status;
import gradus.report.ResultFiles;
import gradus.report.text.Figures;
import gradus.report.text.Json;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(name = "check", description = "Compile, verify and time your work on an assignment.")
public final class CheckCommand extends Subcommand {
    private static final String INDENT = "    ";

    /** Two timings of the same code differ by about this much. */
    private static final double NO_CHANGE = 0.03;

    @Parameters(arity = "0..1", paramLabel = "DIR", description = "Your project (default: the current folder).")
    Path given = Path.of("");

    @Option(names = "--replay", paramLabel = "CASE", description = "Run only this case, as a failed check names it.")
    @Nullable
    String replay;

    @Option(
            names = "--part",
            split = ",",
            paramLabel = "NAME",
            description = "Check only these parts of an assignment in parts.")
    List<String> parts = List.of();

    @Option(
            names = "--report",
            paramLabel = "DIR",
            description = "Also time your code on more and more threads, and write a report of its speedups there.")
    @Nullable
    Path reportFolder;

    @Option(
            names = "--threads",
            split = ",",
            paramLabel = "T",
            description = "The report's counts of threads or ranks (default: 1, 2, 4... up to the cores).")
    List<Integer> threads = List.of();

    @Option(
            names = "--size",
            paramLabel = "SHAPE",
            description = "A shape for the report, instead of the rubric's. Repeat it for several.")
    List<String> sizes = List.of();

    @Override
    protected int run() {
        Path project = project();
        Assignment assignment;
        Grade grade;
        ResultFiles files = null;
        List<Result> timed = List.of();
        if (reportFolder == null ? !threads.isEmpty() || !sizes.isEmpty() : replay != null) {
            throw new BadInputException(
                    reportFolder == null
                            ? "--threads and --size are for the report. Add --report DIR."
                            : "A report needs the whole check. Leave out --replay or --report.");
        }
        // The grader comes first, so that its compiler starts while the file is read.
        try (Grader grader = new Grader(Mode.STUDENT)) {
            assignment = chosenParts(AssignmentFile.read(
                    holdsAssignment(project) ? project : project.resolve("..").normalize()));
            SurveyPlan plan = null;
            if (reportFolder != null) {
                plan = new SurveyPlan(assignment, sizes, threads);
                files = ResultFiles.in(reportFolder);
            }
            terminal.expect(assignment.eachPart().size() + assignment.rubric().size());
            grade = replay == null
                    ? grader.grade(assignment, project, terminal::begin)
                    : grader.replay(assignment, project, replay);
            if (plan != null && grade.fault() == null) {
                timed = new SpeedupSurvey(grader, assignment, project).run(plan, grade, terminal);
            }
        }
        terminal.close();
        if (grade.fault() != null) {
            throw new RunFailedException("Your work was not checked, through no fault of its own. " + grade.fault());
        }
        List<String> notes = new ArrayList<>(grade.protections().stream()
                .filter(line -> line.startsWith("Missing"))
                .toList());
        if (project.endsWith("starter") && holdsAssignment(project.resolveSibling(""))) {
            CourseFolder.of(project.resolveSibling("")).staleness().ifPresent(notes::add);
        }
        Optional<History> history =
                replay == null && parts.isEmpty() ? remember(project, assignment, grade, notes) : Optional.empty();

        terminal.line(terminal.styled(Style.BOLD, assignment.title()));
        Item previous = null;
        for (Item item : grade.items()) {
            print(item, previous != null && previous.reason().equals(item.reason()));
            change(item, history.flatMap(earlier -> earlier.lastRatio(assignment, item.name())))
                    .ifPresent(text -> paragraph(text, terminal));
            item.feedback().forEach(text -> paragraph(withFolder(text, given), terminal));
            previous = item;
        }
        if (replay == null) {
            terminal.line("");
            terminal.line(total(grade, history.flatMap(earlier -> earlier.last(assignment))));
        }
        notes.forEach(note -> terminal.labelled("-", 2, note));
        if (files != null) {
            String command = ShellCommand.of(spec.commandLine().getParseResult().originalArgs());
            BenchRun.report(command, SpeedupSurvey.SEED, timed, files, terminal);
        }
        ObjectNode json = Json.object().put("assignment", assignment.name()).setAll(AssignmentCheckCommand.json(grade));
        terminal.result(json.putPOJO("protections", grade.protections()));
        if (grade.items().stream().anyMatch(item -> item.outcome() == Outcome.FAILED)
                || timed.stream().anyMatch(row -> row.status() == Status.FAILED)) {
            return ExitStatus.FAILED;
        }
        return grade.withheld() > 0 && Feedback.judged(grade) == 0 ? ExitStatus.UNAVAILABLE : ExitStatus.DONE;
    }

    private Assignment chosenParts(Assignment whole) {
        List<RubricItem> chosen = parts.stream()
                .flatMap(name -> whole.part(name).rubric().stream())
                .toList();
        return parts.isEmpty()
                ? whole
                : whole.withRubric(
                        whole.rubric().stream().filter(chosen::contains).toList());
    }

    private String total(Grade grade, Optional<History.Run> last) {
        if (Feedback.judged(grade) == 0) {
            return terminal.styled(Style.BOLD, "No score:")
                    + " this machine cannot judge your work. No points are lost.";
        }
        return terminal.styled(Style.BOLD, "Score: " + points(grade.score()) + " of " + points(grade.maxScore()))
                + (grade.withheld() > 0 ? ", with " + points(grade.withheld()) + " withheld" : "")
                + (grade.unmarked() > 0 ? ", " + points(grade.unmarked()) + " to mark by hand" : "")
                + last.map(run -> " (last time " + points(run.score()) + ")").orElse("");
    }

    /** The nearest folder, from the given one upwards, that has the assignment file or lies beside the staff's. */
    private Path project() {
        Path start = given.toAbsolutePath().normalize();
        if (!Files.exists(start)) {
            throw new BadInputException("There is no folder " + given + ". Give the folder of your project.");
        }
        Path below = null;
        for (Path folder = start; folder != null; below = folder, folder = folder.getParent()) {
            if (holdsAssignment(folder)) {
                if (!Files.isDirectory(folder.resolve("starter")) || !Files.isDirectory(folder.resolve("solution"))) {
                    return folder;
                }
                if (below == null) {
                    throw new BadInputException(
                            "This is the staff's folder. Check its starter or its solution, or run 'gradus assignment check'.");
                }
                return below;
            }
        }
        throw new BadInputException("There is no " + AssignmentFile.NAME + " in " + start
                + " or above it. Run this in the project that your course gave you.");
    }

    private static boolean holdsAssignment(Path folder) {
        return Files.exists(folder.resolve(AssignmentFile.NAME));
    }

    /** Returns the history as it was before this check. Trouble with it must not cost the student the result. */
    private static Optional<History> remember(Path project, Assignment assignment, Grade grade, List<String> notes) {
        try {
            History history = History.of(project);
            history.append(project, assignment, grade);
            return Optional.of(history);
        } catch (GradusException e) {
            notes.add("This check was not remembered. " + Objects.toString(e.getMessage()));
            return Optional.empty();
        }
    }

    private void print(Item item, boolean sameReason) {
        String outcome = switch (item.outcome()) {
            case PASSED -> terminal.styled(Style.GOOD, "passed");
            case PARTIAL -> terminal.styled(Style.WARNING, item.earned() > 0 ? "partly" : "not yet");
            case FAILED -> terminal.styled(Style.BAD, "FAILED");
            case UNMARKED -> terminal.styled(Style.FAINT, "by hand");
            case WITHHELD -> terminal.styled(Style.FAINT, "withheld");
        };
        String earned = Feedback.isJudged(item) ? points(item.earned()) : "-";
        String share = replay == null ? earned + " / " + points(item.max()) : "";
        terminal.line((sameReason ? "" : "\n") + String.format("%-54s %13s  %s", item.name(), share, outcome));
        if (!sameReason) {
            paragraph(item.reason(), terminal);
        }
    }

    /** By the ratio to the baseline, which holds when the machine's own speed changes. */
    private static Optional<String> change(Item item, Optional<Double> before) {
        Grade.Timing timing = item.timing();
        if (timing == null || item.outcome() == Outcome.WITHHELD) {
            return Optional.empty();
        }
        return before.map(ratio -> timing.ratio() / ratio).map(factor -> {
            if (Math.abs(factor - 1) < NO_CHANGE) {
                return "That is about as fast as last time.";
            }
            return factor >= 2
                    ? String.format(Locale.ROOT, "That is %.1f times as fast as last time.", factor)
                    : "That is " + Figures.percent(Math.abs(factor - 1)) + (factor > 1 ? " faster" : " slower")
                            + " than last time.";
        });
    }

    /** So that a replay command works from where the student stands. */
    static String withFolder(String text, Path given) {
        String folder = given.toString();
        String replay = "gradus check " + ShellCommand.quote(folder) + " --replay";
        return folder.isEmpty() ? text : text.replace("gradus check --replay", replay);
    }

    static void paragraph(String text, Terminal terminal) {
        if (text.startsWith(" ")) {
            terminal.line(INDENT + text);
        } else {
            terminal.labelled("", INDENT.length(), text);
        }
    }
}
