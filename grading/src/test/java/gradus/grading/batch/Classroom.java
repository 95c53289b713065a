package gradus.grading.batch;

import static gradus.grading.intake.Packed.files;
import static org.apache.commons.codec.digest.DigestUtils.sha256Hex;

import de.siegmar.fastcsv.reader.CsvReader;
import de.siegmar.fastcsv.reader.NamedCsvRecord;
import gradus.grading.assignment.Assignment;
import gradus.grading.batch.ClassGrader.Redo;
import gradus.grading.classwide.ClassFolder;
import gradus.grading.classwide.KnownCode;
import gradus.grading.engine.AssignmentFile;
import gradus.grading.engine.Grade;
import gradus.grading.engine.Grade.Item;
import gradus.grading.engine.Grade.Outcome;
import gradus.grading.intake.Deliverables;
import gradus.grading.intake.ExportLayout;
import gradus.grading.intake.Intake;
import gradus.grading.intake.Starter;
import gradus.grading.sheet.GradeSheet;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.stream.Stream;

/** A batch with a stand-in for the engine: a submission's text is the points that it earns for its answers. */
public final class Classroom {
    public static final String TOML = """
            format = 1
            name = "hw"
            title = "Homework"
            workload = "matmul"
            interface = "java-matmul"
            entry = "Solution"
            threads = 2

            [[rubric]]
            name = "Right"
            points = 60
            check = "cases"
            shapes = ["8"]
            hidden_shapes = ["67x131x45"]

            [[rubric]]
            name = "Speed"
            points = 40
            check = "speed"
            shape = "64"
            baseline = "blocked"
            zero = 0.1
            full = 1.5
            """;
    static final Assignment ASSIGNMENT = AssignmentFile.parse("assignment.toml", TOML);

    public final Path dir;
    public final Path out;
    public final List<String> graded = new ArrayList<>();
    public Function<String, Grade> engine = text -> grade(Double.parseDouble(text), 10.0);
    public String toml = TOML;
    public Path sheet;
    public String column;
    public KnownCode known = new KnownCode(new TreeMap<>(), Map.of());
    public ClassFolder.Findings findings;
    Redo redo = Redo.NONE;
    List<String> only = List.of();
    boolean replace;

    public Classroom(Path dir) {
        this.dir = dir;
        this.out = dir.resolve("out");
    }

    /** A null speed is withheld. */
    public static Grade grade(double right, Double speed) {
        Item timed = speed == null
                ? new Item(
                        "Speed", 0, 40, Outcome.WITHHELD, "This machine has half a CPU.", List.of(), null, null, null)
                : new Item(
                        "Speed",
                        speed,
                        40,
                        Outcome.PARTIAL,
                        "Slow.",
                        List.of(),
                        new Grade.Timing(0.5, 2, 1, "", 9),
                        null,
                        null);
        return new Grade(
                List.of(
                        new Item(
                                "Right",
                                right,
                                60,
                                right == 0 ? Outcome.FAILED : Outcome.PASSED,
                                right == 0 ? "C is all zeros." : "Right.",
                                List.of(),
                                null,
                                null,
                                null),
                        timed),
                null,
                List.of("In force: all."));
    }

    public Path handIn(String folder, Object text) throws IOException {
        return files("Solution.java", text).folder(dir.resolve(folder));
    }

    public List<Entry> run(Path... paths) {
        graded.clear();
        Assignment assignment = AssignmentFile.parse("assignment.toml", toml);
        try (Store store = Store.open(out, "hw")) {
            var folder = new ClassFolder(
                    store,
                    assignment,
                    sha256Hex(toml),
                    sheet == null ? null : new GradeSheet(sheet, column, assignment));
            var batch = new ClassGrader(
                    store,
                    new SubmissionGrader(assignment, sources -> grade(sources, assignment)),
                    sha256Hex(toml),
                    redo);
            batch.rescore();
            var found = new Intake(
                            Deliverables.of(assignment),
                            new Starter(new TreeMap<>()),
                            ExportLayout.AUTO,
                            List.of(out),
                            _ -> {})
                    .read(List.of(paths));
            List<Entry> entries = new ArrayList<>();
            for (var submission : batch.enrol(found, only, replace)) {
                entries.add(batch.grade(submission));
                folder.update(entries.getLast());
            }
            findings = folder.finish(known, batch.resubmitted());
            return entries;
        }
    }

    List<NamedCsvRecord> rows() throws IOException {
        try (var csv = CsvReader.builder().detectBomHeader(true).ofNamedCsvRecord(out.resolve("gradebook.csv"))) {
            return csv.stream().toList();
        }
    }

    /** For each name in the gradebook, these cells with spaces between them. */
    public Map<String, String> column(String... headings) throws IOException {
        Map<String, String> column = new TreeMap<>();
        for (NamedCsvRecord row : rows()) {
            column.put(
                    row.getField("name"),
                    String.join(" ", Stream.of(headings).map(row::getField).toList()));
        }
        return column;
    }

    private Grade grade(Path folder, Assignment assignment) {
        try (Stream<Path> files = Files.walk(folder)) {
            String text = Files.readString(
                    files.filter(Files::isRegularFile).findFirst().orElseThrow());
            graded.add(text);
            Grade grade = engine.apply(text);
            List<Item> items = new ArrayList<>(grade.items());
            Grade.allItems(assignment.rubric(), Outcome.FAILED, "").stream()
                    .skip(items.size())
                    .forEach(items::add);
            return new Grade(items, grade.fault(), grade.protections());
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
