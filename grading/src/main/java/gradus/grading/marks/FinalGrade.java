package gradus.grading.marks;

import static gradus.grading.batch.Feedback.points;

import gradus.core.Words;
import gradus.grading.assignment.Assignment;
import gradus.grading.assignment.LatePolicy;
import gradus.grading.assignment.RubricItem;
import gradus.grading.batch.Entry;
import gradus.grading.batch.Feedback;
import gradus.grading.engine.Grade;
import gradus.grading.engine.Grade.Item;
import gradus.grading.engine.Grade.Outcome;
import gradus.grading.intake.HandIn;
import gradus.grading.intake.Student;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A student's mark: the grader's record, then what the staff typed, then the late penalty. It is worked out afresh in
 * every run and never stored, so that a change to any of the three shows at once.
 *
 * @param key the student's name in files
 * @param assignmentDigest of the assignment file as it is now
 */
public record FinalGrade(String key, Entry entry, StaffMarks marks, Assignment assignment, String assignmentDigest) {

    /** The gradebook's word for a mark. Only the first is final. */
    public enum Status {
        GRADED,
        /** The staff have yet to mark an item by hand. */
        UNMARKED,
        WITHHELD,
        /** The assignment has changed since, in a way that needs a new run. */
        OUTDATED,
        GRADER_FAULT
    }

    public Student student() {
        return entry.student();
    }

    /** The stored grade with the staff's points in it, or null if there never was one. */
    public @Nullable Grade grade() {
        Entry.Graded graded = entry.graded();
        return graded == null
                ? null
                : new Grade(
                        graded.grade().items().stream().map(this::marked).toList(),
                        null,
                        graded.grade().protections());
    }

    public List<Item> items() {
        Grade grade = grade();
        return grade == null ? List.of() : grade.items();
    }

    public Status status() {
        Entry.Graded graded = entry.graded();
        if (marks.score() != null) {
            return Status.GRADED;
        }
        if (graded == null || entry.fault() != null) {
            return Status.GRADER_FAULT;
        }
        if (!graded.assignmentDigest().equals(assignmentDigest)) {
            return Status.OUTDATED;
        }
        return pointsOf(Outcome.WITHHELD) > 0
                ? Status.WITHHELD
                : pointsOf(Outcome.UNMARKED) > 0 ? Status.UNMARKED : Status.GRADED;
    }

    /** Whether an item awaits its mark by hand. The status does not show that if points are withheld too. */
    public boolean needsMarking() {
        return marks.score() == null && pointsOf(Outcome.UNMARKED) > 0;
    }

    /** Null where nothing at all was judged, since that is not a zero. */
    public @Nullable Double score() {
        Grade grade = grade();
        if (marks.score() != null || grade == null || Feedback.judged(grade) == 0) {
            return marks.score();
        }
        return Math.round(100 * (grade.score() - latePenalty())) / 100.0;
    }

    public double maxScore() {
        Grade grade = grade();
        return grade == null ? assignment.maxScore() : grade.maxScore();
    }

    public double pointsOf(Outcome outcome) {
        return items().stream()
                .filter(item -> item.outcome() == outcome)
                .mapToDouble(Item::max)
                .sum();
    }

    /** The days that had begun after the deadline and any extension. A site's bare "late" counts as one. */
    public int daysLate() {
        LatePolicy policy = assignment.late();
        HandIn handIn = entry.handIn();
        if (policy == null) {
            return 0;
        }
        double days = marks.daysLate() != null
                ? marks.daysLate()
                : handIn.time().isEmpty() ? (handIn.late() ? 1 : 0) : policy.daysAfterDue(handIn.time());
        return (int) Math.max(0, Math.ceil(days - marks.extensionDays()));
    }

    /** Whether lateness costs points, and yet nobody has said when the work came. */
    public boolean lacksATime() {
        return assignment.late() != null
                && marks.daysLate() == null
                && marks.score() == null
                && entry.handIn().time().isEmpty()
                && (entry.handIn().late() || !entry.handIn().site().equals("Canvas")); // It marks all late work.
    }

    /** The points taken off, which never make a score negative. */
    public double latePenalty() {
        LatePolicy policy = assignment.late();
        Grade grade = grade();
        return policy == null || grade == null || marks.score() != null
                ? 0
                : Math.min(grade.score(), maxScore() * policy.percentFor(daysLate()) / 100);
    }

    /** What the student is told besides the items. */
    public List<String> remarks() {
        Entry.Graded graded = entry.graded();
        List<String> remarks = new ArrayList<>(graded == null ? List.of() : graded.remarks());
        if (latePenalty() > 0) {
            remarks.remove("Late.");
            remarks.add(Words.count(daysLate(), "day") + " late, which costs " + points(latePenalty()) + " points.");
        }
        if (marks.score() != null) {
            remarks.add("The staff set this score.");
        }
        if (!marks.comment().isEmpty()) {
            remarks.add("From the staff: " + marks.comment());
        }
        return remarks;
    }

    /** Why points were lost, with each reason once, after the items that it cost. */
    public String reasons() {
        return items().stream()
                .filter(item -> Feedback.isJudged(item) && item.earned() < item.max())
                .collect(Collectors.groupingBy(
                        Item::reason, LinkedHashMap::new, Collectors.mapping(Item::name, Collectors.toList())))
                .entrySet()
                .stream()
                .map(each -> String.join(", ", withWholeParts(each.getValue())) + ": " + each.getKey())
                .collect(Collectors.joining(" "));
    }

    /** The text to hand back, which is empty if there is no grade. */
    public String feedback() {
        Grade grade = grade();
        Double score = score();
        if (grade == null) {
            return "";
        }
        String total = score != null && status() == Status.GRADED
                ? "Score: " + points(score) + " of " + points(maxScore()) + "."
                : Feedback.total(grade) + (latePenalty() > 0 ? " That is before the late penalty." : "");
        return Feedback.of(assignment.title() + ": " + student().label(), total, remarks(), grade);
    }

    /** The items' names, but a part's title in place of all of its items. */
    private List<String> withWholeParts(List<String> names) {
        Map<String, String> titles = new HashMap<>();
        for (Assignment part : assignment.parts()) {
            List<String> own = part.rubric().stream().map(RubricItem::name).toList();
            if (names.containsAll(own)) {
                own.forEach(name -> titles.put(name, part.title()));
            }
        }
        return names.stream()
                .map(name -> titles.getOrDefault(name, name))
                .distinct()
                .toList();
    }

    private Item marked(Item item) {
        Double typed = marks.items().get(item.name());
        if (typed == null) {
            return item;
        }
        String reason = Feedback.isJudged(item)
                ? "The staff set these points, in place of the grader's " + points(item.earned()) + "."
                : "Marked by the staff.";
        boolean full = typed >= item.max();
        List<String> feedback = full || !Feedback.isJudged(item)
                ? List.of()
                : Stream.concat(Stream.of(item.reason()), item.feedback().stream())
                        .toList();
        return new Item(
                item.name(),
                typed,
                item.max(),
                full ? Outcome.PASSED : Outcome.PARTIAL,
                reason,
                feedback,
                item.timing(),
                full ? null : item.mistake(),
                null);
    }
}
