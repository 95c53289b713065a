package gradus.grading.batch;

import gradus.core.BadInputException;
import gradus.grading.batch.Entry.Graded;
import gradus.grading.engine.Grade;
import gradus.grading.engine.Grade.Outcome;
import gradus.grading.intake.Student;
import gradus.grading.intake.Submission;
import gradus.platform.AtomicFile;
import gradus.platform.FileErrors;
import java.nio.file.Files;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** One run over a class. Submissions are graded one at a time, since two at once would spoil each other's timing. */
public final class ClassGrader {

    /** Which of the stored grades that still hold are made again. */
    public enum Redo {
        NONE,
        /** Those with withheld points, of which only these are replaced. */
        WITHHELD,
        ALL
    }

    private final Store store;
    private final SubmissionGrader marker;
    private final String assignmentDigest;
    private final Redo redo;

    /** The members of a group share one submission, and so one timing. */
    private final Map<String, Grade> gradesByWork = new HashMap<>();

    public ClassGrader(Store store, SubmissionGrader marker, String assignmentDigest, Redo redo) {
        this.store = store;
        this.marker = marker;
        this.assignmentDigest = assignmentDigest;
        this.redo = redo;
    }

    /**
     * Gives each student a name of their own, and refuses before any work is done what could overwrite another's grade.
     *
     * @param only names or ids; if there are any, all other students are left out
     * @param replace whether a known name from another place is the same student
     */
    public List<Submission> enrol(List<Submission> found, List<String> only, boolean replace) {
        List<Submission> all = Identities.distinct(found, store.entries());
        for (String wanted : only) {
            if (all.stream().noneMatch(submission -> answersTo(submission.student(), wanted))) {
                throw new BadInputException("No student among these submissions is called " + FileErrors.quote(wanted)
                        + ". Give a name or an id as the gradebook has it.");
            }
        }
        List<Submission> chosen = all.stream()
                .filter(each -> only.isEmpty() || only.stream().anyMatch(wanted -> answersTo(each.student(), wanted)))
                .toList();
        if (!replace) {
            chosen.forEach(each ->
                    store.find(each.student()).ifPresent(stored -> Identities.requireSameStudent(each, stored)));
        }
        writeGradebook();
        return chosen;
    }

    /** Whether {@link #grade} has more to do than look the grade up. */
    public boolean isDue(Submission submission) {
        Optional<Entry> stored = store.find(submission.student());
        Graded held = stillHolding(submission);
        return held == null
                || stored.orElseThrow().fault() != null
                || redo == Redo.ALL
                || (redo == Redo.WITHHELD && held.grade().withheld() > 0);
    }

    /** When this returns, the student's grade, feedback and row are on disk. */
    public Entry grade(Submission submission) {
        Student student = submission.student();
        Optional<Entry> stored = store.find(student);
        Graded graded = stored.map(Entry::graded).orElse(null);
        String origin = submission.origin();
        String fault = null;
        if (isDue(submission)) {
            Grade fresh = gradesByWork.computeIfAbsent(
                    origin + Digests.of(submission), _ -> marker.mark(submission.content()));
            fault = fresh.fault();
            if (fault == null) {
                graded = new Graded(
                        Instant.now().truncatedTo(ChronoUnit.SECONDS).toString(),
                        assignmentDigest,
                        Digests.of(submission),
                        submission.remarks(),
                        merged(stillHolding(submission), fresh));
            }
        } else if (graded != null) { // The same work may have been handed in again, late.
            graded = new Graded(
                    graded.date(), assignmentDigest, graded.sourcesDigest(), submission.remarks(), graded.grade());
        }
        Entry entry = new Entry(Entry.FORMAT, marker.assignment().name(), student, origin, graded, fault);
        boolean newFeedback = graded != null
                && (!graded.equals(stored.map(Entry::graded).orElse(null)) || !Files.exists(store.feedback(student)));
        // The grade goes last: a kill before it repeats this student, and leaves no grade without its feedback.
        if (newFeedback) {
            AtomicFile.write(store.feedback(student), file -> Files.writeString(file, feedback(entry)));
        }
        if (!stored.equals(Optional.of(entry))) {
            store.put(entry);
            writeGradebook();
        }
        return entry;
    }

    /** Empty if the student has no grade. */
    public String feedback(Entry entry) {
        Graded graded = entry.graded();
        String heading = marker.assignment().title() + ": " + entry.student().label();
        return graded == null ? "" : Feedback.of(heading, graded.remarks(), graded.grade());
    }

    private void writeGradebook() {
        Gradebook.write(store, marker.assignment(), assignmentDigest);
    }

    /** The stored grade, if it is of these very sources and this very assignment. */
    private @Nullable Graded stillHolding(Submission submission) {
        return store.find(submission.student())
                .map(Entry::graded)
                .filter(graded -> graded.assignmentDigest().equals(assignmentDigest)
                        && graded.sourcesDigest().equals(Digests.of(submission)))
                .orElse(null);
    }

    /** Points that were judged once are never withheld again, and filling in changes no others. */
    private Grade merged(@Nullable Graded earlier, Grade fresh) {
        if (earlier == null || earlier.grade().items().size() != fresh.items().size()) {
            return fresh;
        }
        List<Grade.Item> items = IntStream.range(0, fresh.items().size())
                .mapToObj(i -> {
                    Grade.Item before = earlier.grade().items().get(i);
                    Grade.Item now = fresh.items().get(i);
                    boolean judged = before.outcome() != Outcome.WITHHELD;
                    return judged && (redo == Redo.WITHHELD || now.outcome() == Outcome.WITHHELD) ? before : now;
                })
                .toList();
        return new Grade(items, null, fresh.protections());
    }

    private static boolean answersTo(Student student, String wanted) {
        return !wanted.isEmpty()
                && (student.name().equalsIgnoreCase(wanted)
                        || student.id().equals(wanted)
                        || student.label().equalsIgnoreCase(wanted));
    }
}
