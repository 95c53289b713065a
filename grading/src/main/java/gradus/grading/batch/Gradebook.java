package gradus.grading.batch;

import static java.util.Comparator.comparing;

import de.siegmar.fastcsv.writer.CsvWriter;
import gradus.core.Spreadsheet;
import gradus.core.Words;
import gradus.grading.assignment.Assignment;
import gradus.grading.assignment.RubricItem;
import gradus.grading.engine.Grade;
import gradus.platform.AtomicFile;
import java.io.Writer;
import java.nio.file.Files;
import java.util.ArrayList;
import java.util.List;

/** The CSV file with a row for every stored student. */
final class Gradebook {
    private static final int FORMAT = 1;

    private Gradebook() {}

    static void write(Store store, Assignment assignment, String assignmentDigest) {
        List<String> items = assignment.rubric().stream().map(RubricItem::name).toList();
        List<String> headings = new ArrayList<>(List.of("name", "id", "status", "score", "maxScore", "withheld"));
        items.forEach(item -> headings.add(Spreadsheet.text(item)));
        headings.addAll(List.of("remarks", "feedback", "format"));
        List<Entry> entries = store.entries().stream()
                .sorted(comparing((Entry entry) -> entry.student().label(), String.CASE_INSENSITIVE_ORDER))
                .toList();
        AtomicFile.write(store.gradebook(), file -> {
            try (Writer out = Files.newBufferedWriter(file)) {
                out.write('\uFEFF'); // Without it, Excel misreads every letter beyond ASCII.
                try (CsvWriter csv = CsvWriter.builder().build(out)) {
                    csv.writeRecord(headings);
                    entries.forEach(entry -> csv.writeRecord(row(entry, assignment, assignmentDigest, store)));
                }
            }
        });
    }

    private static List<String> row(Entry entry, Assignment assignment, String assignmentDigest, Store store) {
        Entry.Graded graded = entry.graded();
        Double score = entry.score();
        List<String> row = new ArrayList<>(List.of(
                Spreadsheet.text(entry.student().name()),
                Spreadsheet.text(entry.student().id()),
                Words.of(entry.status(assignmentDigest)),
                score == null ? "" : Feedback.points(score),
                Feedback.points(
                        graded == null ? assignment.maxScore() : graded.grade().maxScore()),
                graded == null ? "" : Feedback.points(graded.grade().withheld())));
        for (RubricItem item : assignment.rubric()) {
            row.add(graded == null ? "" : cell(graded.grade(), item.name()));
        }
        List<String> remarks = new ArrayList<>(graded == null ? List.of() : graded.remarks());
        if (entry.fault() != null) {
            remarks.add((graded == null ? "Not graded: " : "The earlier grade stands: ") + entry.fault());
        }
        row.add(Spreadsheet.text(String.join(" ", remarks)));
        row.add(
                graded == null
                        ? ""
                        : "feedback/" + store.feedback(entry.student()).getFileName());
        row.add(Integer.toString(FORMAT));
        return row;
    }

    private static String cell(Grade grade, String name) {
        return grade.items().stream()
                .filter(item -> item.name().equals(name))
                .map(item -> item.outcome() == Grade.Outcome.WITHHELD ? "withheld" : Feedback.points(item.earned()))
                .findFirst()
                .orElse("");
    }
}
