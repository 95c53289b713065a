package gradus.grading.marks;

import static gradus.grading.batch.Feedback.points;

import gradus.core.Spreadsheet;
import gradus.core.Words;
import gradus.grading.assignment.Assignment;
import gradus.grading.assignment.RubricItem;
import gradus.grading.batch.Feedback;
import gradus.grading.engine.Grade;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;

/** The CSV file with a row for every stored student. */
public final class Gradebook {
    public static final String NAME = "gradebook.csv";

    private static final int FORMAT = 2;
    private static final List<String> LEADING = List.of("name", "id", "status", "score", "maxScore", "withheld");

    private Gradebook() {}

    public static String text(Assignment assignment, List<FinalGrade> grades) {
        List<String> headings = new ArrayList<>(LEADING);
        assignment.rubric().forEach(item -> headings.add(Spreadsheet.text(item.name())));
        headings.addAll(List.of("latePenalty", "reasons", "remarks", "feedback", "format"));
        var table = new CsvTable(headings);
        grades.forEach(grade -> table.add(row(grade)));
        return table.text();
    }

    /** Whether a file has the columns of format 1 for these items, and none that somebody added. */
    public static boolean hasFormat1(Path file, Set<String> items) {
        List<String> known = new ArrayList<>(LEADING);
        items.forEach(item -> known.add(Spreadsheet.text(item)));
        known.addAll(List.of("remarks", "feedback", "format"));
        List<String> headings = CsvTable.read(file, "format"::equals).headings();
        return headings.contains("format") && known.containsAll(headings);
    }

    public static String feedbackName(String key) {
        return "feedback/" + key + ".txt";
    }

    private static List<String> row(FinalGrade grade) {
        Double score = grade.score();
        boolean graded = grade.entry().graded() != null;
        List<String> row = new ArrayList<>(List.of(
                Spreadsheet.text(grade.student().name()),
                Spreadsheet.text(grade.student().id()),
                Words.of(grade.status()),
                score == null ? "" : points(score),
                points(grade.maxScore()),
                graded ? points(grade.pointsOf(Grade.Outcome.WITHHELD)) : ""));
        grade.assignment().rubric().forEach(item -> row.add(cell(grade, item)));
        List<String> remarks = new ArrayList<>(grade.remarks());
        if (grade.entry().fault() != null) {
            remarks.add((graded ? "The earlier grade stands: " : "Not graded: ")
                    + grade.entry().fault());
        }
        row.addAll(List.of(
                graded ? points(grade.latePenalty()) : "",
                Spreadsheet.text(grade.reasons()),
                Spreadsheet.text(String.join(" ", remarks)),
                graded ? feedbackName(grade.key()) : "",
                Integer.toString(FORMAT)));
        return row;
    }

    private static String cell(FinalGrade grade, RubricItem wanted) {
        return grade.items().stream()
                .filter(item -> item.name().equals(wanted.name()))
                .map(item -> Feedback.isJudged(item) ? points(item.earned()) : Words.of(item.outcome()))
                .findFirst()
                .orElse("");
    }
}
