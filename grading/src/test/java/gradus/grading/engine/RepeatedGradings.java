package gradus.grading.engine;

import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toMap;

import gradus.grading.assignment.Assignment;
import gradus.grading.assignment.RubricItem;
import gradus.grading.batch.Feedback;
import gradus.grading.course.ShippedAssignment;
import gradus.grading.engine.Grade.Item;
import gradus.platform.Cleanup;
import gradus.platform.Scratch;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Grades the same submissions many times by the shipped rubric of matmul-threads, without its Speed item, and tells
 * whether each always lost what it should. It is no test, since it takes many minutes. scripts/repeat-gradings runs it.
 */
final class RepeatedGradings {
    /** The points of each item, and whether the items that were lost are exactly the expected ones. */
    private record Marks(List<Double> points, boolean expected) {}

    private RepeatedGradings() {}

    /** The arguments are the gradings of each submission, and how many honest and faulty submissions to take. */
    public static void main(String[] args) throws IOException {
        int gradings = Integer.parseInt(args[0]), each = Integer.parseInt(args[1]);
        Assignment shipped = AssignmentFile.parse(
                AssignmentFile.NAME, ShippedAssignment.named("matmul-threads").assignmentText());
        Assignment assignment = shipped.withRubric(shipped.rubric().stream()
                .filter(item -> !(item instanceof RubricItem.Speed))
                .toList());
        Map<ThreadStyle, List<Marks>> seen = new LinkedHashMap<>();
        Stream.of(
                        spread(HonestThreads.all(), each),
                        spread(FaultyThreads.racy(), each - each / 2),
                        spread(FaultyThreads.falselyParallel(), each / 2))
                .flatMap(styles -> styles)
                .forEach(style -> seen.put(style, new ArrayList<>()));

        long start = System.nanoTime();
        try (Scratch scratch = Scratch.folder("gradings");
                Grader grader = new Grader(Mode.STAFF)) {
            // Round by round, so that each submission meets the machine at many moments.
            for (int round = 1; round <= gradings; round++) {
                for (var entry : seen.entrySet()) {
                    Path folder = entry.getKey().writeTo(Files.createTempDirectory(scratch.path(), "submission"));
                    Grade grade = grader.grade(assignment, folder, _ -> {});
                    if (Cleanup.isShuttingDown()) {
                        return; // Ctrl-C has ended this grading's processes, so it is no grade.
                    }
                    entry.getValue().add(marks(entry.getKey(), grade));
                }
                System.out.printf(
                        "Round %d of %d ended after %.0f s. %d of %d submissions have been steady.%n",
                        round,
                        gradings,
                        (System.nanoTime() - start) / 1e9,
                        seen.values().stream()
                                .filter(RepeatedGradings::isSteady)
                                .count(),
                        seen.size());
            }
        }
        seen.forEach(RepeatedGradings::print);
        System.exit(seen.values().stream().allMatch(RepeatedGradings::isSteady) ? 0 : 1);
    }

    /** So many styles from all over the list, or all of them. */
    private static Stream<ThreadStyle> spread(Stream<ThreadStyle> styles, int count) {
        List<ThreadStyle> all = styles.toList();
        return IntStream.range(0, count)
                .mapToObj(index -> all.get(index * all.size() / count))
                .distinct();
    }

    private static Marks marks(ThreadStyle style, Grade grade) {
        Map<String, String> lost =
                grade.items().stream().filter(item -> item.mistake() != null).collect(toMap(Item::name, Item::mistake));
        boolean expected = lost.equals(style.lost())
                && grade.withheld() == 0
                && (!lost.isEmpty() || grade.score() == grade.maxScore());
        if (!expected) {
            System.out.println(Feedback.of("Unexpected: " + style, List.of(), grade));
        }
        return new Marks(grade.items().stream().map(Item::earned).toList(), expected);
    }

    private static boolean isSteady(List<Marks> gradings) {
        return gradings.stream().allMatch(Marks::expected)
                && gradings.stream().distinct().count() == 1;
    }

    private static void print(ThreadStyle style, List<Marks> gradings) {
        System.out.printf(
                "%-48s %-14s %2d of %d times; points %s%n",
                style,
                style.lost().isEmpty() ? "loses nothing" : "loses its item",
                gradings.stream().filter(Marks::expected).count(),
                gradings.size(),
                gradings.stream()
                        .map(marks ->
                                marks.points.stream().map(Feedback::points).collect(joining("+")))
                        .distinct()
                        .collect(joining(" or ")));
    }
}
