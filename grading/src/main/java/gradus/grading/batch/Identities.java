package gradus.grading.batch;

import static java.util.stream.Collectors.counting;
import static java.util.stream.Collectors.groupingBy;

import gradus.core.BadInputException;
import gradus.core.Words;
import gradus.grading.intake.Student;
import gradus.grading.intake.Submission;
import gradus.platform.FileErrors;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/** Keeps two students of one name apart, within a run and from one run to the next. */
final class Identities {
    private Identities() {}

    /** A student who was graded from the same place keeps that name. Namesakes are named by their paths. */
    static List<Submission> distinct(List<Submission> submissions, List<Entry> stored) {
        Map<Student, Long> counts = submissions.stream().collect(groupingBy(Submission::student, counting()));
        // The known names are given out first, so that no newcomer takes one.
        Set<Student> taken = new HashSet<>();
        List<Optional<Student>> known = submissions.stream()
                .map(each -> known(each, stored).filter(taken::add))
                .toList();
        List<Submission> result = new ArrayList<>();
        for (Submission each : submissions) {
            Student named = counts.getOrDefault(each.student(), 0L) > 1 ? byPath(each) : each.student();
            Student unique = known.get(result.size()).orElse(named);
            for (int number = 2; known.get(result.size()).isEmpty() && !taken.add(unique); number++) {
                unique = new Student(named.name() + " #" + number, named.id());
            }
            result.add(each.as(unique, each.handIn()));
        }
        return result;
    }

    /** Without an id, other work from another place may be a resubmission or a namesake. Only the instructor knows. */
    static void requireSameStudent(Submission submission, Entry stored) {
        Entry.Graded graded = stored.graded();
        if (submission.student().id().isEmpty()
                && graded != null
                && !stored.origin().equals(submission.origin())
                && !graded.sourcesDigest().equals(submission.content().digest())) {
            throw new BadInputException(
                    Words.printable(FileErrors.quote(submission.student().name())
                            + " has a grade for " + stored.origin() + ", and " + submission.origin()
                            + " is other work. Add --replace if it is the same student's; otherwise rename it."));
        }
    }

    private static Optional<Student> known(Submission submission, List<Entry> stored) {
        Student now = submission.student();
        return stored.stream()
                .filter(entry -> entry.origin().equals(submission.origin())
                        || entry.student().name().equals(submission.handIn().team() + "-" + now.name()))
                .map(Entry::student)
                .filter(student -> student.id().equals(now.id()))
                .findFirst();
    }

    /** The last two names of its path, as in monday/ann and friday/ann. */
    private static Student byPath(Submission submission) {
        String tail = submission.origin().replace('\\', '/').replaceFirst("(?s).*/([^/]*/[^/]*)$", "$1");
        Student student = submission.student();
        return new Student(student.id().isEmpty() ? tail : student.name() + ", " + tail, student.id());
    }
}
