package gradus.cli.course;

import com.fasterxml.jackson.databind.node.ObjectNode;
import gradus.cli.terminal.ExitStatus;
import gradus.cli.terminal.Subcommand;
import gradus.core.BadInputException;
import gradus.core.Words;
import gradus.grading.assignment.Assignment;
import gradus.grading.batch.ClassGrader;
import gradus.grading.batch.ClassGrader.Redo;
import gradus.grading.batch.Entry;
import gradus.grading.batch.Store;
import gradus.grading.batch.SubmissionGrader;
import gradus.grading.classwide.ClassFolder;
import gradus.grading.classwide.KnownCode;
import gradus.grading.course.CourseFolder;
import gradus.grading.engine.AssignmentFile;
import gradus.grading.engine.Grader;
import gradus.grading.engine.Mode;
import gradus.grading.intake.Deliverables;
import gradus.grading.intake.ExportLayout;
import gradus.grading.intake.Intake;
import gradus.grading.intake.Starter;
import gradus.grading.intake.Student;
import gradus.grading.intake.Submission;
import gradus.grading.marks.FinalGrade;
import gradus.grading.marks.Gradebook;
import gradus.grading.sheet.GradeSheet;
import gradus.platform.AtomicFile;
import gradus.platform.OutputFolder;
import gradus.platform.Scratch;
import gradus.report.text.Json;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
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
            arity = "0..*",
            paramLabel = "SUBMISSION",
            description =
                    "A student's folder, archive or source file; a folder of those; or a course site's export. With none, the grades in --out are scored again and nothing is run.")
    List<Path> paths = List.of();

    @Option(names = "--out", paramLabel = "DIR", description = "Keep the grades here. Running again continues.")
    @Nullable
    Path out;

    @Option(
            names = "--sheet",
            paramLabel = "FILE",
            description = "The course site's own grade sheet. It is written back, filled in, as upload.csv in --out.")
    @Nullable
    Path sheet;

    @Option(
            names = "--column",
            paramLabel = "NAME",
            description = "The sheet's column to fill in, if that is in doubt.")
    @Nullable
    String column;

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

    private final List<String> notes = new ArrayList<>();

    @Override
    protected int run() {
        Assignment assignment = AssignmentFile.read(folder);
        CourseFolder.of(folder).staleness().ifPresent(notes::add);
        GradeSheet gradeSheet = readSheet(assignment);
        List<Submission> found = readSubmissions(assignment);
        if (out != null) {
            return grade(assignment, found, gradeSheet, out);
        }
        if (found.size() > 1) {
            notes.add("Nothing is kept. For a gradebook, feedback files and a run that can resume, add --out DIR.");
        }
        try (Scratch scratch = Scratch.folder("grades")) {
            return grade(assignment, found, null, scratch.path());
        }
    }

    private @Nullable GradeSheet readSheet(Assignment assignment) {
        if (sheet == null) {
            if (column != null) {
                throw new BadInputException("--column names a column of a grade sheet. Give --sheet FILE too.");
            }
            return null;
        }
        if (out == null) {
            throw new BadInputException("--sheet writes upload.csv into a folder of grades. Give --out DIR too.");
        }
        AtomicFile.requireNotAnInput(out.resolve(ClassFolder.UPLOAD), List.of(sheet));
        return new GradeSheet(sheet, column, assignment);
    }

    private List<Submission> readSubmissions(Assignment assignment) {
        if (paths.isEmpty()) {
            if (out == null || !Files.isDirectory(out.resolve("grades")) || regrade || withheld || !only.isEmpty()) {
                throw new BadInputException("Give the submissions to grade. Without any, Gradus only scores again the"
                        + " grades that an earlier run left in --out.");
            }
            return List.of();
        }
        List<Path> notWork = out == null ? List.of(folder) : List.of(folder, out);
        Starter starter = Starter.of(AssignmentFile.fileIn(folder));
        List<Submission> found =
                new Intake(Deliverables.of(assignment), starter, layout, notWork, notes::add).read(paths);
        if (found.isEmpty()) {
            throw new BadInputException("There is no submission in " + paths.getFirst() + ".");
        }
        return found;
    }

    private int grade(Assignment assignment, List<Submission> found, @Nullable GradeSheet gradeSheet, Path kept) {
        Path file = AssignmentFile.fileIn(folder);
        String digest = OutputFolder.digestOf(file);
        Redo redo = regrade ? Redo.ALL : withheld ? Redo.WITHHELD : Redo.NONE;
        try (Store store = Store.open(kept, assignment.name());
                Grader grader = new Grader(Mode.STAFF)) {
            var classFolder = new ClassFolder(store, assignment, digest, gradeSheet);
            var engine = new SubmissionGrader(assignment, sources -> grader.grade(assignment, sources, _ -> {}));
            var batch = new ClassGrader(store, engine, digest, redo);
            int rescored = batch.rescore();
            if (rescored > 0) {
                notes.add("Scored again by the changed assignment file, with nothing run: " + rescored + ".");
            }
            List<Submission> students = batch.enrol(found, only, replace || regrade);
            List<Student> due = students.stream()
                    .filter(batch::isDue)
                    .map(Submission::student)
                    .toList();
            if (due.size() < students.size()) {
                notes.add("Unchanged, and not graded again without --regrade: " + (students.size() - due.size()) + ".");
            }
            boolean alone = out == null && students.size() == 1; // Its feedback is the whole output.
            notes.addAll(alone || due.isEmpty() ? List.of() : grader.protections());
            notes.forEach(terminal::remark);

            gradeEach(students, due, alone, batch, classFolder);
            KnownCode known = KnownCode.of(file, Deliverables.of(assignment).entries());
            ClassFolder.Findings findings = classFolder.finish(known, batch.resubmitted());
            List<FinalGrade> grades = paths.isEmpty()
                    ? classFolder.grades()
                    : students.stream()
                            .map(each -> classFolder.gradeOf(
                                    store.find(each.student()).orElseThrow()))
                            .toList();
            if (due.isEmpty()) {
                grades.forEach(grade -> GradeReport.printLine(grade, "", terminal));
            }
            if (out != null) {
                GradeReport.printSummary(classFolder, findings, out, terminal);
                notes.addAll(findings.notes());
            } else {
                findings.similar().forEach(group -> terminal.remark(group.sentence()));
            }
            List<ObjectNode> rows = grades.stream()
                    .map(grade -> GradeReport.json(grade, !due.contains(grade.student()), out))
                    .toList();
            String gradebook = out == null ? null : out.resolve(Gradebook.NAME).toString();
            terminal.result(Json.object()
                    .put("assignment", assignment.name())
                    .putPOJO("submissions", rows)
                    .put("gradebook", gradebook)
                    .putPOJO("similar", findings.similar())
                    .putPOJO("sheet", findings.sheet())
                    .putPOJO("notes", notes));
            return grades.stream().anyMatch(grade -> grade.entry().fault() != null)
                    ? ExitStatus.FAILED
                    : ExitStatus.DONE;
        }
    }

    private void gradeEach(
            List<Submission> students, List<Student> due, boolean alone, ClassGrader batch, ClassFolder folder) {
        long start = System.nanoTime();
        terminal.expect(due.size());
        for (Submission submission : students) {
            int done = due.indexOf(submission.student()) + 1;
            if (done == 0) {
                batch.grade(submission);
                continue;
            }
            terminal.begin(Words.printable(submission.student().label()));
            Entry entry = batch.grade(submission);
            folder.update(entry);
            if (alone && entry.fault() == null) {
                folder.gradeOf(entry).feedback().lines().forEach(terminal::line);
            } else {
                Duration left = Duration.ofNanos((System.nanoTime() - start) / done * (due.size() - done));
                String estimate = done < due.size() ? done + "/" + due.size() + ", " + roughly(left) + " left" : "";
                GradeReport.printLine(folder.gradeOf(entry), estimate, terminal);
            }
        }
        terminal.close();
    }

    private static String roughly(Duration time) {
        return time.toSeconds() < 100 ? time.toSeconds() + " s" : Math.round(time.toSeconds() / 60.0) + " min";
    }
}
