package gradus.cli.course;

import static gradus.grading.batch.Feedback.points;

import com.fasterxml.jackson.databind.node.ObjectNode;
import gradus.cli.terminal.Terminal;
import gradus.cli.terminal.Terminal.Style;
import gradus.core.Words;
import gradus.grading.classwide.ClassFolder;
import gradus.grading.engine.Grade;
import gradus.grading.marks.FinalGrade;
import gradus.grading.marks.FinalGrade.Status;
import gradus.grading.marks.Gradebook;
import gradus.grading.marks.MarksFile;
import gradus.grading.sheet.GradeSheet;
import gradus.report.text.Json;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** What {@code gradus grade} says of each student, as JSON and as a line, and then of the class. */
final class GradeReport {
    private GradeReport() {}

    static ObjectNode json(FinalGrade grade, boolean unchanged, @Nullable Path out) {
        Path feedback =
                out == null || grade.items().isEmpty() ? null : out.resolve(Gradebook.feedbackName(grade.key()));
        return Json.object()
                .put("name", grade.student().name())
                .put("id", grade.student().id())
                .put("score", grade.score())
                .put("maxScore", grade.maxScore())
                .put("withheld", grade.pointsOf(Grade.Outcome.WITHHELD))
                .put("unmarked", grade.pointsOf(Grade.Outcome.UNMARKED))
                .put("latePenalty", grade.latePenalty())
                .put("status", Words.of(grade.status()))
                .put("unchanged", unchanged)
                .put("fault", grade.entry().fault())
                .putPOJO("remarks", grade.remarks())
                .putPOJO("items", grade.items())
                .put("feedback", Objects.toString(feedback, null));
    }

    static void printLine(FinalGrade grade, String estimate, Terminal terminal) {
        Double score = grade.score();
        String mark = switch (grade.status()) {
            case GRADED -> "";
            case UNMARKED -> points(grade.pointsOf(Grade.Outcome.UNMARKED)) + " to mark";
            case WITHHELD -> points(grade.pointsOf(Grade.Outcome.WITHHELD)) + " withheld";
            case OUTDATED -> "outdated";
            case GRADER_FAULT -> "grader fault";
        };
        terminal.line(String.format(
                Locale.ROOT,
                "%-28.28s %6s/%-4s %s %s",
                Words.printable(grade.student().label()),
                score == null ? "-" : points(score),
                points(grade.maxScore()),
                terminal.styled(Style.WARNING, String.format("%-14s", mark)),
                terminal.styled(Style.FAINT, estimate)));
        String fault = grade.entry().fault();
        if (fault != null) {
            terminal.labelled(
                    "", 2, Words.printable(fault) + (grade.items().isEmpty() ? "" : " The earlier grade stands."));
        } else if (score != null && score == 0) {
            String why = grade.reasons().isEmpty() ? String.join(" ", grade.remarks()) : grade.reasons();
            terminal.labelled("", 2, Words.printable(why));
        }
    }

    /** Speaks of the whole gradebook, not only of this run's students. */
    static void printSummary(ClassFolder folder, ClassFolder.Findings findings, Path out, Terminal terminal) {
        terminal.line("");
        List<FinalGrade> grades = folder.grades();
        for (Status status : Status.values()) {
            long count = grades.stream()
                    .filter(grade -> status == Status.UNMARKED ? grade.needsMarking() : grade.status() == status)
                    .count();
            String meaning = switch (status) {
                case GRADED -> "graded.";
                case UNMARKED -> "to mark by hand. Type the points in " + MarksFile.NAME + ", and run this again.";
                case WITHHELD -> "with points withheld. On a fit machine, run this again with --withheld.";
                case OUTDATED -> "graded by an earlier assignment file. Grade the whole class again.";
                case GRADER_FAULT -> "with a grader fault. Running this again retries them.";
            };
            if (count > 0) {
                terminal.labelled(Long.toString(count), 4, meaning);
            }
        }
        findings.similar().forEach(group -> terminal.remark(group.sentence()));
        findings.notes().forEach(terminal::remark);
        terminal.line("Gradebook: " + out.resolve(Gradebook.NAME));
        terminal.line("Feedback:  " + out.resolve("feedback") + ", and " + ClassFolder.FEEDBACK_ZIP);
        terminal.line("The class: " + out.resolve(ClassFolder.PAGE)
                + (findings.looks() == 0 ? "" : " (" + Words.count(findings.looks(), "student") + " to look at)"));
        if (folder.hasAnswers()) {
            terminal.line("Answers:   " + out.resolve(ClassFolder.ANSWERS_PAGE));
        }
        GradeSheet.Filled sheet = findings.sheet();
        if (sheet != null) {
            terminal.line("Upload:    " + out.resolve(ClassFolder.UPLOAD));
            printSheet(sheet, terminal);
        }
    }

    private static void printSheet(GradeSheet.Filled sheet, Terminal terminal) {
        terminal.remark(sheet.site() + "'s column '" + sheet.column() + "' got "
                + Words.count(sheet.filled(), "score") + ", out of " + points(sheet.points()) + "."
                + (sheet.replaced() == 0 ? "" : " Other values stood in " + sheet.replaced() + " of those cells."));
        printNames("Only in the sheet", sheet.onlyInSheet(), "", terminal);
        printNames(
                "Only in the gradebook",
                sheet.onlyInGrades(),
                " To match one, type the sheet's id under sheetIds in " + MarksFile.NAME + ".",
                terminal);
        printNames("Not final, so left as they were", sheet.notFinal(), "", terminal);
        printNames("Matched by two grades, so left as they were", sheet.ambiguous(), "", terminal);
    }

    private static void printNames(String what, List<String> names, String cure, Terminal terminal) {
        if (!names.isEmpty()) {
            terminal.remark(what + ": " + String.join("; ", names) + "." + cure);
        }
    }
}
