package gradus.grading.classwide;

import static gradus.grading.batch.Feedback.points;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.toList;

import com.samskivert.mustache.Mustache;
import gradus.core.Words;
import gradus.grading.assignment.Assignment;
import gradus.grading.assignment.RubricItem;
import gradus.grading.batch.Feedback;
import gradus.grading.batch.Store;
import gradus.grading.engine.Grade.Item;
import gradus.grading.marks.FinalGrade;
import gradus.grading.marks.Gradebook;
import gradus.harness.results.Statistics;
import java.net.URLEncoder;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.IntStream;
import org.apache.commons.io.IOUtils;
import org.apache.commons.io.function.Uncheck;

/** Two pages for the staff, with no script in them: the class at a glance, and everybody's written answers. */
final class ClassPage {
    static final String OVERVIEW = "class.html";
    static final String ANSWERS = "answers.html";

    private static final int BINS = 10;
    private static final int MOST_MISTAKES = 10;

    /** @param percent of the longest bar */
    record Bar(String label, String value, long percent) {}

    record Mistake(String item, String reason, int count, List<Link> students) {}

    record Link(String text, String href) {}

    record Look(Link student, List<String> reasons) {}

    record Answers(String student, String key, List<Answer> files) {}

    /** {@code text} is empty for a file that is no plain text, such as a PDF. */
    record Answer(Link file, String text) {}

    private ClassPage() {}

    /** @param looks why a student needs a look, by key */
    static String overview(
            Assignment assignment, List<FinalGrade> grades, Map<String, List<String>> looks, List<String> notes) {
        List<Double> scores = grades.stream()
                .map(FinalGrade::score)
                .filter(Objects::nonNull)
                .sorted()
                .toList();
        long notFinal = grades.stream()
                .filter(grade -> grade.status() != FinalGrade.Status.GRADED)
                .count();
        String summary = Words.count(grades.size(), "student") + "."
                + (scores.isEmpty()
                        ? ""
                        : " Out of " + points(assignment.maxScore()) + " points, the median is "
                                + points(Statistics.median(scores)) + ", the lowest " + points(scores.getFirst())
                                + " and the highest "
                                + points(scores.getLast()) + ".")
                + (notFinal == 0 ? "" : " Not final yet: " + notFinal + ". Their points so far are counted.");
        return render(
                "overview.html",
                assignment,
                Map.of(
                        "summary", summary,
                        "spread", spread(scores, assignment.maxScore()),
                        "items",
                                assignment.rubric().stream()
                                        .map(item -> average(item, grades))
                                        .toList(),
                        "mistakes", mistakes(grades),
                        "looks",
                                grades.stream()
                                        .filter(grade -> looks.containsKey(grade.key()))
                                        .map(grade -> new Look(link(grade), looks.getOrDefault(grade.key(), List.of())))
                                        .toList(),
                        "notes", notes));
    }

    static String answers(Assignment assignment, List<FinalGrade> grades, Store store) {
        List<Answers> students = grades.stream()
                .map(grade -> {
                    String folder = Store.ANSWERS + grade.key() + "/";
                    List<Answer> files = store.read(folder).entrySet().stream()
                            .map(file -> answer(folder, file.getKey(), new String(file.getValue(), UTF_8)))
                            .toList();
                    return new Answers(grade.student().label(), grade.key(), files);
                })
                .toList();
        return render("answers.html", assignment, Map.of("students", students));
    }

    private static Answer answer(String folder, String name, String text) {
        var file = new Link(name, folder + URLEncoder.encode(name, UTF_8).replace("+", "%20"));
        return new Answer(file, text.contains("\0") || text.startsWith("%PDF") ? "" : text);
    }

    /** A full score belongs to the last bin. */
    private static List<Bar> spread(List<Double> scores, double max) {
        int[] counts = new int[BINS];
        for (double score : scores) {
            counts[Math.min(BINS - 1, (int) (BINS * score / max))]++;
        }
        int most = Math.max(1, IntStream.of(counts).max().orElseThrow());
        return IntStream.range(0, BINS)
                .mapToObj(bin -> new Bar(
                        points(max * bin / BINS)
                                + (bin == BINS - 1 ? " to " : " to under ")
                                + points(max * (bin + 1) / BINS),
                        Integer.toString(counts[bin]),
                        Math.round(100.0 * counts[bin] / most)))
                .toList()
                .reversed();
    }

    private static Bar average(RubricItem wanted, List<FinalGrade> grades) {
        double mean = grades.stream()
                .flatMap(grade -> grade.items().stream())
                .filter(item -> item.name().equals(wanted.name()) && Feedback.isJudged(item))
                .mapToDouble(Item::earned)
                .average()
                .orElse(Double.NaN);
        return Double.isNaN(mean)
                ? new Bar(wanted.name(), "not judged yet", 0)
                : new Bar(
                        wanted.name(),
                        points(mean) + " of " + points(wanted.points()),
                        Math.round(100 * mean / wanted.points()));
    }

    /** A student counts once for each kind of mistake, however many items it cost. */
    private static List<Mistake> mistakes(List<FinalGrade> grades) {
        record Made(FinalGrade by, Item item) {}
        return grades.stream()
                .flatMap(grade -> grade.items().stream()
                        .filter(item -> item.mistake() != null)
                        .map(item -> new Made(grade, item)))
                .collect(groupingBy(made -> String.valueOf(made.item.mistake()), LinkedHashMap::new, toList()))
                .values()
                .stream()
                .map(same -> {
                    List<Link> students =
                            same.stream().map(made -> link(made.by)).distinct().toList();
                    return new Mistake(
                            same.getFirst().item.name(),
                            describe(same.getFirst().by, same.getFirst().item),
                            students.size(),
                            students);
                })
                .sorted(Comparator.comparingInt(Mistake::count).reversed())
                .limit(MOST_MISTAKES)
                .toList();
    }

    /** The grader's diagnosis, or else its reason. The stored item has those even if the staff have changed its points. */
    private static String describe(FinalGrade grade, Item marked) {
        Item found = Objects.requireNonNull(grade.entry().graded()).grade().items().stream()
                .filter(item -> item.name().equals(marked.name()))
                .findFirst()
                .orElse(marked);
        return found.feedback().stream()
                .filter(line -> line.startsWith("Likely mistake: "))
                .findFirst()
                .orElse(found.reason());
    }

    private static Link link(FinalGrade grade) {
        return new Link(
                grade.student().label(),
                grade.items().isEmpty() ? Gradebook.NAME : Gradebook.feedbackName(grade.key()));
    }

    private static String render(String template, Assignment assignment, Map<String, Object> content) {
        Map<String, Object> all = new HashMap<>(content);
        all.put("title", assignment.title());
        all.put("style", resource("page.css"));
        return Mustache.compiler()
                .emptyStringIsFalse(true)
                .compile(resource(template))
                .execute(all);
    }

    private static String resource(String name) {
        return Uncheck.get(() -> IOUtils.resourceToString("/gradus/grading/classwide/" + name, UTF_8));
    }
}
