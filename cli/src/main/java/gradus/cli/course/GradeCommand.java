package gradus.cli.course;

import gradus.cli.terminal.ExitStatus;
import gradus.cli.terminal.Subcommand;
import gradus.cli.terminal.Terminal;
import gradus.cli.terminal.Terminal.Style;
import gradus.core.BadInputException;
import gradus.core.Words;
import gradus.grading.assignment.Assignment;
import gradus.grading.batch.ClassGrader;
import gradus.grading.batch.ClassGrader.Redo;
import gradus.grading.batch.Digests;
import gradus.grading.batch.Entry;
import gradus.grading.batch.Entry.Status;
import gradus.grading.batch.Feedback;
import gradus.grading.batch.Store;
import gradus.grading.batch.SubmissionGrader;
import gradus.grading.course.CourseFolder;
import gradus.grading.engine.AssignmentFile;
import gradus.grading.engine.Grade;
import gradus.grading.engine.Grader;
import gradus.grading.engine.Mode;
import gradus.grading.intake.ExportLayout;
import gradus.grading.intake.Intake;
import gradus.grading.intake.Starter;
import gradus.grading.intake.Submission;
import gradus.platform.Scratch;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(name = "grade", description = "Grade one student or a whole class, into a gradebook and feedback files.")
public final class GradeCommand extends Subcommand {
    @Parameters(index = "0", paramLabel = "ASSIGNMENT_DIR", description = "The folder that holds assignment.toml.")
    Path folder = Path.of("");

    @Parameters(
            index = "1..*",
            arity = "1..*",
            paramLabel = "SUBMISSION",
            description = "A student's folder, archive or source file; a folder of those; or a course site's export.")
    List<Path> paths = List.of();

    @Option(names = "--out", paramLabel = "DIR", description = "Keep the grades here. Running again continues.")
    @Nullable
    Path out;

    @Option(names = "--only", paramLabel = "NAME", description = "Only this student, by name or id. May be repeated.")
    List<String> only = List.of();

    @Option(names = "--regrade", description = "Grade again even what has not changed.")
    boolean regrade;

    @Option(names = "--withheld", description = "Fill in the points that were withheld.")
    boolean withheld;

    @Option(names = "--replace", description = "A known name in another place is the same student.")
    boolean replace;

    @Option(
            names = "--layout",
            paramLabel = "auto|student|class",
            description = "Whether each SUBMISSION is one student's, or has a child for each (default: auto).")
    ExportLayout layout = ExportLayout.AUTO;

    private record Row(
            String name,
            String id,
            @Nullable Double score,
            double maxScore,
            double withheld,
            String status,
            boolean unchanged,
            @Nullable String fault,
            List<String> remarks,
            List<Grade.Item> items,
            @Nullable String feedback) {}

    private record Report(
            String assignment,
            List<Row> submissions,
            @Nullable String gradebook,
            List<String> notes) {}

    private final List<String> notes = new ArrayList<>();

    @Override
    protected int run(Terminal terminal) {
        Assignment assignment = AssignmentFile.read(folder);
        CourseFolder.of(folder).staleness().ifPresent(notes::add);
        List<Path> notWork = out == null ? List.of(folder) : List.of(folder, out);
        Starter starter = Starter.of(AssignmentFile.fileIn(folder));
        List<Submission> found = new Intake(assignment.entryFile(), starter, layout, notWork, notes::add).read(paths);
        if (found.isEmpty()) {
            throw new BadInputException("There is no submission in " + paths.getFirst() + ".");
        }
        if (out != null) {
            return grade(assignment, found, out, terminal);
        }
        if (found.size() > 1) {
            notes.add("Nothing is kept. For a gradebook, feedback files and a run that can resume, add --out DIR.");
        }
        try (Scratch scratch = Scratch.folder("grades")) {
            return grade(assignment, found, scratch.path(), terminal);
        }
    }

    private int grade(Assignment assignment, List<Submission> found, Path kept, Terminal terminal) {
        String digest = Digests.of(AssignmentFile.fileIn(folder));
        Redo redo = regrade ? Redo.ALL : withheld ? Redo.WITHHELD : Redo.NONE;
        try (Store store = Store.open(kept, assignment.name());
                Grader grader = new Grader(Mode.STAFF)) {
            SubmissionGrader marker =
                    new SubmissionGrader(assignment, sources -> grader.grade(assignment, sources, _ -> {}));
            ClassGrader batch = new ClassGrader(store, marker, digest, redo);
            List<Submission> students = batch.enrol(found, only, replace || regrade);
            int due = (int) students.stream().filter(batch::isDue).count();
            if (due < students.size()) {
                notes.add("Unchanged, and not graded again without --regrade: " + (students.size() - due) + ".");
            }
            boolean alone = out == null && students.size() == 1; // Its feedback is the whole output.
            notes.addAll(alone ? List.of() : grader.protections());
            notes.forEach(note -> terminal.labelled("-", 2, Feedback.line(note)));

            List<Row> rows = new ArrayList<>();
            long start = System.nanoTime();
            int done = 0;
            terminal.expect(due);
            for (Submission submission : students) {
                boolean unchanged = !batch.isDue(submission);
                if (!unchanged) {
                    terminal.begin(Feedback.line(submission.student().label()));
                    done++;
                }
                Entry entry = batch.grade(submission);
                Row row = row(entry, entry.status(digest), unchanged, assignment, store);
                rows.add(row);
                if (alone && entry.fault() == null) {
                    batch.feedback(entry).lines().forEach(terminal::line);
                } else if (!unchanged || due == 0) {
                    Duration left = Duration.ofNanos((System.nanoTime() - start) / Math.max(1, done) * (due - done));
                    print(entry, row, done < due ? done + "/" + due + ", " + roughly(left) + " left" : "", terminal);
                }
            }
            terminal.close();
            summarise(store, digest, terminal);
            terminal.result(new Report(assignment.name(), rows, saved(store.gradebook()), notes));
            return rows.stream().anyMatch(row -> row.fault != null) ? ExitStatus.FAILED : ExitStatus.DONE;
        }
    }

    private Row row(Entry entry, Status status, boolean unchanged, Assignment assignment, Store store) {
        Entry.Graded graded = entry.graded();
        return new Row(
                entry.student().name(),
                entry.student().id(),
                entry.score(),
                graded == null ? assignment.maxScore() : graded.grade().maxScore(),
                graded == null ? 0 : graded.grade().withheld(),
                Words.of(status),
                unchanged,
                entry.fault(),
                graded == null ? List.of() : graded.remarks(),
                graded == null ? List.of() : graded.grade().items(),
                graded == null ? null : saved(store.feedback(entry.student())));
    }

    private @Nullable String saved(Path file) {
        return out == null ? null : file.toString();
    }

    private static void print(Entry entry, Row row, String estimate, Terminal terminal) {
        String score = row.score == null ? "-" : Feedback.points(row.score);
        String mark = row.fault != null
                ? "grader fault"
                : row.withheld > 0 ? Feedback.points(row.withheld) + " withheld" : "";
        terminal.line(String.format(
                Locale.ROOT,
                "%-28.28s %6s/%-4s %s %s",
                Feedback.line(entry.student().label()),
                score,
                Feedback.points(row.maxScore),
                terminal.styled(Style.WARNING, String.format("%-14s", mark)),
                terminal.styled(Style.FAINT, estimate)));
        if (row.fault != null) {
            String kept = entry.graded() == null ? "" : " The earlier grade stands.";
            terminal.labelled("", 2, Feedback.line(row.fault) + kept);
        } else if (row.score != null && row.score == 0) {
            terminal.labelled("", 2, Feedback.line(row.items.getFirst().reason()));
        }
    }

    private static String roughly(Duration time) {
        return time.toSeconds() < 100 ? time.toSeconds() + " s" : Math.round(time.toSeconds() / 60.0) + " min";
    }

    /** Speaks of the whole gradebook, not only of this run's students. */
    private void summarise(Store store, String digest, Terminal terminal) {
        if (out == null) {
            return;
        }
        terminal.line("");
        for (Status status : Status.values()) {
            long count = store.entries().stream()
                    .filter(entry -> entry.status(digest) == status)
                    .count();
            String meaning = switch (status) {
                case GRADED -> "graded.";
                case WITHHELD -> "with points withheld. On a fit machine, run this again with --withheld.";
                case OUTDATED -> "graded by an earlier assignment file. Grade the whole class again.";
                case GRADER_FAULT -> "with a grader fault. Running this again retries them.";
            };
            if (count > 0) {
                terminal.labelled(Long.toString(count), 4, meaning);
            }
        }
        terminal.line("Gradebook: " + store.gradebook());
        terminal.line("Feedback:  " + store.feedbackFolder());
    }
}
