package gradus.grading.classwide;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Submissions that are the same but for names, comments and layout. This is for the staff to look at, and never changes
 * a grade: a short exercise has few natural solutions.
 *
 * @param solution the known solution that they equal, or null if they equal only each other
 */
public record SimilarWork(List<String> students, @Nullable String solution) {
    private static final double SAME = 0.9;

    /** Less own code than this is about one loop, which any two students may write alike. */
    private static final int FEWEST_RUNS = 40;

    /** @param team the same for students who handed in together, and different otherwise */
    record Work(String student, String team, Fingerprint own) {}

    static List<SimilarWork> among(List<Work> submissions, Map<String, Fingerprint> solutions) {
        List<Work> left = new ArrayList<>(
                submissions.stream().filter(work -> isLongEnough(work.own)).toList());
        List<SimilarWork> found = new ArrayList<>();
        solutions.forEach((name, solution) -> {
            List<Work> copies = left.stream()
                    .filter(work -> isLongEnough(solution) && solution.shareIn(work.own) >= SAME)
                    .toList();
            left.removeAll(copies);
            if (!copies.isEmpty()) {
                found.add(of(copies, name));
            }
        });
        while (!left.isEmpty()) {
            List<Work> group = new ArrayList<>(List.of(left.removeFirst()));
            for (int next = 0; next < group.size(); next++) {
                Fingerprint member = group.get(next).own;
                List<Work> alike = left.stream()
                        .filter(work -> work.own.shareIn(member) >= SAME && member.shareIn(work.own) >= SAME)
                        .toList();
                left.removeAll(alike);
                group.addAll(alike);
            }
            if (group.stream().map(Work::team).distinct().count() > 1) {
                found.add(of(group, null));
            }
        }
        return found;
    }

    public String sentence() {
        return String.join(", ", students) + ": the same as " + (solution == null ? "each other" : solution)
                + ", or nearly so, but for names, comments and layout.";
    }

    private static SimilarWork of(List<Work> group, @Nullable String solution) {
        return new SimilarWork(group.stream().map(Work::student).toList(), solution);
    }

    private static boolean isLongEnough(Fingerprint code) {
        return code.runs().size() >= FEWEST_RUNS;
    }
}
