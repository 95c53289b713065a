package gradus.grading.batch;

import gradus.core.BadInputException;
import gradus.grading.batch.Entry.Graded;
import gradus.grading.engine.Grade;
import gradus.grading.engine.Grade.Outcome;
import gradus.grading.engine.Scoring;
import gradus.grading.intake.HandIn;
import gradus.grading.intake.Student;
import gradus.grading.intake.Submission;
import gradus.platform.FileErrors;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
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
    private final SubmissionGrader grader;
    private final String assignmentDigest;
    private final String runDigest;
    private final Redo redo;
    private final Set<Student> resubmitted = new LinkedHashSet<>();

    /** The members of a group share one submission, and so one timing. */
    private final Map<String, Grade> gradesByWork = new HashMap<>();

    public ClassGrader(Store store, SubmissionGrader grader, String assignmentDigest, Redo redo) {
        this.store = store;
        this.grader = grader;
        this.assignmentDigest = assignmentDigest;
        this.runDigest = Scoring.runDigest(grader.assignment());
        this.redo = redo;
    }

    /** Applies changed points and thresholds to every stored grade that needs no new run, and returns their number. */
    public int rescore() {
        int rescored = 0;
        for (Entry entry : store.entries()) {
            Graded old = entry.graded();
            if (old == null) {
                continue;
            }
            boolean current = old.assignmentDigest().equals(assignmentDigest);
            // A record of format 1 has no run digest, and gets one if its assignment file is still the same.
            if (current != old.runDigest().equals(runDigest)) {
                Grade grade = current ? old.grade() : Scoring.rescore(old.grade(), grader.assignment());
                store.put(entry.with(new Graded(
                        old.date(), assignmentDigest, runDigest, old.sourcesDigest(), old.remarks(), grade)));
                rescored += current ? 0 : 1;
            }
        }
        return rescored;
    }

    /** The students whose sources or written answers this run replaced. */
    public Set<Student> resubmitted() {
        return resubmitted;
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
        store.files()
                .requireWritable(chosen.stream()
                        .filter(this::isDue)
                        .map(each -> store.recordName(each.student()))
                        .toList());
        return chosen;
    }

    /** Whether {@link #grade} has more to do than look the grade up. */
    public boolean isDue(Submission submission) {
        Graded held = stillHolding(submission);
        return held == null
                || store.find(submission.student()).orElseThrow().fault() != null
                || redo == Redo.ALL
                || (redo == Redo.WITHHELD && held.grade().withheld() > 0);
    }

    /** When this returns, the student's record, sources and written answers are on disk. */
    public Entry grade(Submission submission) {
        Optional<Entry> stored = store.find(submission.student());
        Graded graded = stored.map(Entry::graded).orElse(null);
        String sources = submission.content().digest();
        String fault = null;
        if (isDue(submission)) {
            String team = submission.handIn().team();
            Grade fresh = gradesByWork.computeIfAbsent(
                    (team.isEmpty() ? submission.origin() : team) + sources, _ -> grader.mark(submission.content()));
            fault = fresh.fault();
            if (fault == null) {
                String now = Instant.now().truncatedTo(ChronoUnit.SECONDS).toString();
                Grade grade = merged(stillHolding(submission), fresh);
                graded = new Graded(now, assignmentDigest, runDigest, sources, submission.remarks(), grade);
            }
        } else if (graded != null) { // The same work may have been handed in again, late.
            graded = new Graded(
                    graded.date(), assignmentDigest, runDigest, sources, submission.remarks(), graded.grade());
        }
        if (fault == null && store.keep(submission)) {
            resubmitted.add(submission.student());
        }
        Entry entry = new Entry(
                Entry.FORMAT,
                grader.assignment().name(),
                submission.student(),
                submission.origin(),
                handIn(submission, stored),
                graded,
                fault);
        if (!stored.equals(Optional.of(entry))) {
            store.put(entry);
        }
        return entry;
    }

    /** A folder that is named by itself says nothing of its site, and some sites give the time only in their sheet. */
    private static HandIn handIn(Submission submission, Optional<Entry> stored) {
        HandIn now = submission.handIn(), before = stored.map(Entry::handIn).orElse(HandIn.UNKNOWN);
        return now.equals(HandIn.UNKNOWN) ? before : now.time().isEmpty() ? now.withTime(before.time()) : now;
    }

    /** The stored grade, if it is of these very sources and this very assignment. */
    private @Nullable Graded stillHolding(Submission submission) {
        return store.find(submission.student())
                .map(Entry::graded)
                .filter(graded -> graded.assignmentDigest().equals(assignmentDigest)
                        && graded.sourcesDigest().equals(submission.content().digest()))
                .orElse(null);
    }

    /** Points that were judged once are never withheld again, and filling in changes no others. */
    private Grade merged(@Nullable Graded earlier, Grade fresh) {
        if (earlier == null || earlier.grade().items().size() != fresh.items().size()) {
            return fresh;
        }
        List<Grade.Item> items = new ArrayList<>();
        for (Grade.Item before : earlier.grade().items()) {
            Grade.Item now = fresh.items().get(items.size());
            boolean judged = before.outcome() != Outcome.WITHHELD;
            items.add(judged && (redo == Redo.WITHHELD || now.outcome() == Outcome.WITHHELD) ? before : now);
        }
        return new Grade(items, null, fresh.protections());
    }

    private static boolean answersTo(Student student, String wanted) {
        return !wanted.isEmpty()
                && (student.name().equalsIgnoreCase(wanted)
                        || student.id().equals(wanted)
                        || student.label().equalsIgnoreCase(wanted));
    }
}
