package gradus.grading.classwide;

import gradus.core.Words;
import gradus.grading.engine.Grade;
import gradus.grading.intake.Student;
import gradus.grading.marks.FinalGrade;
import gradus.grading.marks.Gradebook;
import gradus.grading.sheet.GradeSheet;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Who needs a look from the staff, and why.
 *
 * @param hasEditedFeedback takes a student's key
 */
record Attention(
        List<FinalGrade> grades,
        List<SimilarWork> similar,
        GradeSheet.@Nullable Filled sheet,
        Set<Student> resubmitted,
        Predicate<String> hasEditedFeedback) {

    Map<String, List<String>> byKey() {
        Map<String, List<String>> looks = new LinkedHashMap<>();
        grades.forEach(grade -> looks.put(grade.key(), reasons(grade)));
        looks.values().removeIf(List::isEmpty);
        return looks;
    }

    /** What concerns too many students to list, or must not wait until somebody opens the page. */
    List<String> notes() {
        List<String> notes = new ArrayList<>();
        int untimed = (int) grades.stream().filter(FinalGrade::lacksATime).count();
        if (untimed > 0) {
            boolean inSheet = sheet == null
                    && grades.stream()
                            .anyMatch(grade -> grade.lacksATime()
                                    && grade.entry().handIn().site().equals("Moodle"));
            notes.add("The export gives no time for " + Words.count(untimed, "student")
                    + ". They count as on time, or as" + " one day late if the site says \"late\". "
                    + (inSheet
                            ? "Moodle's grading worksheet has the times, so give it with --sheet."
                            : "Type daysLate in marks.csv to correct that."));
        }
        for (FinalGrade grade : grades) {
            if (isMarkedBeforeResubmitting(grade)) {
                notes.add(grade.student().label() + " handed in new work. What you typed in marks.csv still counts.");
            }
            if (hasEditedFeedback.test(grade.key())) {
                notes.add(Gradebook.feedbackName(grade.key())
                        + " has been edited, so it stays as it is, and goes in the zip." + " The grader's text is in "
                        + grade.key() + ".new.txt beside it.");
            }
        }
        return notes;
    }

    private List<String> reasons(FinalGrade grade) {
        List<String> reasons = new ArrayList<>();
        String label = grade.student().label();
        switch (grade.status()) {
            case GRADER_FAULT ->
                reasons.add("The grader failed: " + grade.entry().fault());
            case OUTDATED -> reasons.add("Graded by an earlier assignment file.");
            case WITHHELD ->
                grade.items().stream()
                        .filter(item -> item.outcome() == Grade.Outcome.WITHHELD)
                        .limit(1)
                        .forEach(item -> reasons.add(item.name() + ": " + item.reason()));
            case UNMARKED, GRADED -> {}
        }
        if (Double.valueOf(0).equals(grade.score()) && grade.marks().score() == null) {
            reasons.add("No points. " + grade.reasons());
        }
        if (grade.lacksATime() && grade.entry().handIn().late()) {
            reasons.add("Late, but the site does not say by how many days.");
        }
        if (isMarkedBeforeResubmitting(grade)) {
            reasons.add("Handed in new work after it was marked by hand.");
        }
        similar.stream()
                .filter(group -> group.students().contains(label))
                .forEach(group -> reasons.add(group.sentence()));
        if (sheet != null && sheet.onlyInGrades().contains(label)) {
            reasons.add("Matches no row of the grade sheet.");
        }
        return reasons;
    }

    private boolean isMarkedBeforeResubmitting(FinalGrade grade) {
        return resubmitted.contains(grade.student()) && grade.marks().hasPoints();
    }
}
