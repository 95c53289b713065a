package gradus.grading.classwide;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Comparator.comparing;
import static java.util.stream.Collectors.toMap;
import static java.util.stream.Collectors.toSet;

import gradus.core.BadInputException;
import gradus.grading.assignment.Assignment;
import gradus.grading.assignment.RubricItem;
import gradus.grading.batch.Entry;
import gradus.grading.batch.Store;
import gradus.grading.engine.Grade;
import gradus.grading.intake.Deliverables;
import gradus.grading.intake.Student;
import gradus.grading.marks.FinalGrade;
import gradus.grading.marks.Gradebook;
import gradus.grading.marks.MarksFile;
import gradus.grading.platform.ArchiveWriter;
import gradus.grading.sheet.GradeSheet;
import gradus.platform.FileErrors;
import gradus.platform.OutputFolder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Writes everything that is made from a class's records and the staff's marks. All of it can be made again, so a run that
 * is killed loses nothing.
 */
public final class ClassFolder {
    public static final String UPLOAD = "upload.csv";
    public static final String FEEDBACK_ZIP = "feedback.zip";
    public static final String PAGE = ClassPage.OVERVIEW;
    public static final String ANSWERS_PAGE = ClassPage.ANSWERS;

    /** The starter, which JPlag and Moss take as base code and leave out of their comparison. */
    private static final String BASE_CODE = "sources-base/";

    /** What the end of a run found. {@code sheet} is null if no sheet was given. */
    public record Findings(
            List<SimilarWork> similar, GradeSheet.@Nullable Filled sheet, int looks, List<String> notes) {}

    private final Store store;
    private final OutputFolder files;
    private final Assignment assignment;
    private final String assignmentDigest;
    private final @Nullable GradeSheet sheet;
    private final List<String> notes = new ArrayList<>();
    private MarksFile marks;

    /** Refuses, before any work is done, a typed mark that makes no sense and a file that it would have to replace. */
    public ClassFolder(Store store, Assignment assignment, String assignmentDigest, @Nullable GradeSheet sheet) {
        this.store = store;
        this.files = store.files();
        this.assignment = assignment;
        this.assignmentDigest = assignmentDigest;
        this.sheet = sheet;
        this.marks = new MarksFile(files.resolve(MarksFile.NAME), assignment);
        takeOverFormat1();
        if (files.isForeign(Gradebook.NAME)) {
            throw new BadInputException(files.resolve(Gradebook.NAME) + " is not as Gradus wrote it, so Gradus will not"
                    + " replace it. Rename it, and run this again. Marks and overrides that you type in "
                    + MarksFile.NAME
                    + " are kept, and appear in every gradebook.");
        }
        List<String> names = new ArrayList<>(List.of(Gradebook.NAME, FEEDBACK_ZIP, PAGE));
        names.addAll(hasAnswers() ? List.of(ANSWERS_PAGE) : List.of());
        names.addAll(sheet == null ? List.of() : List.of(UPLOAD));
        files.requireWritable(names);
    }

    public boolean hasAnswers() {
        return !Deliverables.of(assignment).answers().isEmpty();
    }

    /** Every stored student, in the gradebook's order. */
    public List<FinalGrade> grades() {
        return store.entries().stream()
                .sorted(comparing((Entry entry) -> entry.student().label(), String.CASE_INSENSITIVE_ORDER))
                .map(this::gradeOf)
                .toList();
    }

    public FinalGrade gradeOf(Entry entry) {
        String key = store.key(entry.student());
        return new FinalGrade(key, entry, marks.of(key), assignment, assignmentDigest);
    }

    /** Brings one student's feedback and the gradebook up to date. */
    public void update(Entry entry) {
        writeFeedback(gradeOf(entry));
        writeIfChanged(Gradebook.NAME, Gradebook.text(assignment, grades()));
    }

    /** Brings all the files up to date, at the end of a run. */
    public Findings finish(KnownCode known, Set<Student> resubmitted) {
        marks = new MarksFile(files.resolve(MarksFile.NAME), assignment); // The staff may have typed meanwhile.
        takeTimesFromTheSheet();
        List<FinalGrade> grades = grades();
        grades.forEach(this::writeFeedback);
        writeIfChanged(Gradebook.NAME, Gradebook.text(assignment, grades));
        marks.extend(new TreeMap<>(grades.stream()
                .collect(toMap(FinalGrade::key, grade -> grade.student().label()))));
        notes.addAll(marks.warnings(grades.stream().map(FinalGrade::key).collect(toSet())));
        store.replace(BASE_CODE, known.starter());
        writeFeedbackZip(grades);
        if (hasAnswers()) {
            writeIfChanged(ANSWERS_PAGE, ClassPage.answers(assignment, grades, store));
        }
        GradeSheet.Filled filled = null;
        if (sheet != null) {
            filled = sheet.fill(grades);
            files.writeString(UPLOAD, sheet.text());
        } else if (Files.exists(files.resolve(UPLOAD))) {
            notes.add(UPLOAD + " is from an earlier run. To bring it up to date, give --sheet again.");
        }
        List<SimilarWork> similar = similarWork(grades, known);
        var attention = new Attention(
                grades, similar, filled, resubmitted, key -> files.isForeign(Gradebook.feedbackName(key)));
        notes.addAll(attention.notes());
        writeIfChanged(PAGE, ClassPage.overview(assignment, grades, attention.byKey(), notes));
        return new Findings(similar, filled, attention.byKey().size(), notes);
    }

    /** Release 0.1 did not list the files that it wrote. They are set aside whole, and written anew from the records. */
    private void takeOverFormat1() {
        List<Entry> entries = store.entries();
        Path gradebook = files.resolve(Gradebook.NAME);
        if (entries.isEmpty() || Files.exists(files.resolve(OutputFolder.MANIFEST))) {
            return;
        }
        Set<String> items =
                new HashSet<>(assignment.rubric().stream().map(RubricItem::name).toList());
        grades().forEach(grade -> grade.items().stream().map(Grade.Item::name).forEach(items::add));
        if (Files.exists(gradebook) && !Gradebook.hasFormat1(gradebook, items)) {
            return;
        }
        Stream<String> own = entries.stream()
                .map(Entry::student)
                .flatMap(student -> Stream.of(store.recordName(student), Gradebook.feedbackName(store.key(student))));
        files.setAsideUnlisted(Stream.concat(Stream.of(Gradebook.NAME), own).toList())
                .ifPresent(aside -> notes.add("The files of an earlier Gradus are kept in " + aside
                        + ". If you had edited any, type those changes in " + MarksFile.NAME + "."));
        entries.forEach(store::put);
    }

    /** They are stored, so that a later run without the sheet takes off the same points. */
    private void takeTimesFromTheSheet() {
        for (FinalGrade grade : sheet == null ? List.<FinalGrade>of() : grades()) {
            Entry entry = grade.entry();
            Stream.ofNullable(sheet)
                    .flatMap(given -> given.timeOf(grade).stream())
                    .filter(time -> !time.equals(entry.handIn().time()))
                    .forEach(time -> store.put(entry.with(entry.handIn().withTime(time))));
        }
    }

    /** A file that the staff have written in stays as it is, and the grader's text goes beside it. */
    private void writeFeedback(FinalGrade grade) {
        String name = Gradebook.feedbackName(grade.key());
        if (grade.entry().graded() != null) {
            writeIfChanged(files.isForeign(name) ? name.replaceFirst("txt$", "new.txt") : name, grade.feedback());
        }
    }

    private void writeFeedbackZip(List<FinalGrade> grades) {
        Map<String, byte[]> members = new LinkedHashMap<>();
        for (FinalGrade grade : grades) {
            String siteName = grade.entry().handIn().feedbackName();
            if (grade.entry().graded() != null) {
                boolean usable = !siteName.isEmpty() && !members.containsKey(siteName);
                members.put(usable ? siteName : grade.key() + ".txt", read(Gradebook.feedbackName(grade.key())));
            }
        }
        var zip = new ArchiveWriter();
        members.forEach((name, text) -> zip.bytes(name, ArchiveWriter.PLAIN, text));
        zip.writeZip(files, FEEDBACK_ZIP);
    }

    private List<SimilarWork> similarWork(List<FinalGrade> grades, KnownCode known) {
        Fingerprint given = Fingerprint.of(known.starter().values());
        Map<String, Fingerprint> solutions = new LinkedHashMap<>();
        known.solutions()
                .forEach((name, sources) ->
                        solutions.put(name, Fingerprint.of(sources).without(given)));
        List<SimilarWork.Work> work = grades.stream()
                .map(grade -> new SimilarWork.Work(
                        grade.student().label(),
                        grade.entry().handIn().team().isEmpty()
                                ? grade.entry().origin()
                                : grade.entry().handIn().team(),
                        Fingerprint.of(store.read(Store.SOURCES + grade.key() + "/")
                                        .values())
                                .without(given)))
                .toList();
        return SimilarWork.among(work, solutions);
    }

    private void writeIfChanged(String name, String text) {
        if (!Files.isRegularFile(files.resolve(name)) || !text.equals(new String(read(name), UTF_8))) {
            files.writeString(name, text);
        }
    }

    private byte[] read(String name) {
        return FileErrors.reading(files.resolve(name), () -> Files.readAllBytes(files.resolve(name)));
    }
}
