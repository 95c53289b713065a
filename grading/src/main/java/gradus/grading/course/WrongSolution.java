package gradus.grading.course;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import gradus.core.BadInputException;
import gradus.grading.assignment.Assignment;
import gradus.grading.assignment.RubricItem;
import gradus.grading.engine.Grade;
import gradus.grading.engine.Grade.Outcome;
import gradus.grading.engine.Grader;
import gradus.grading.intake.Starter;
import gradus.platform.FileErrors;
import gradus.platform.Scratch;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.SortedMap;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A solution with a known mistake, graded to prove that the rubric catches it. Its folder under wrong/ has only the
 * files that differ from the solution's. A comment {@code // Loses: ITEM} in one of them names the item that must.
 *
 * @param expected that item, if one is named
 * @param ran whether it got past compiling and the allowed APIs. One that did not proves nothing
 */
public record WrongSolution(String name, @Nullable String expected, Grade grade, boolean ran) {
    private static final Pattern LOSES = Pattern.compile("(?m)//\\h*Loses:\\h*(.*?)\\h*$");

    /** The folders, by name. */
    public static List<Path> all(CourseFolder course) {
        Path folder = course.file().resolveSibling(CourseFolder.WRONG);
        if (!Files.isDirectory(folder)) {
            return List.of();
        }
        try (Stream<Path> entries = Files.list(folder)) {
            List<Path> all = entries.filter(
                            path -> !String.valueOf(path.getFileName()).startsWith("."))
                    .sorted()
                    .toList();
            for (Path path : all) {
                if (!Files.isDirectory(path) && path.toString().matches(".*\\.(java|cu|cuh|h|zip)")) {
                    throw new BadInputException(path + " needs a folder of its own, such as "
                            + folder.resolve("off-by-one") + ". Each folder there is one wrong solution.");
                }
            }
            return all.stream().filter(Files::isDirectory).toList();
        } catch (IOException e) {
            throw FileErrors.unreadable(folder, e);
        }
    }

    static WrongSolution of(Path folder, CourseFolder course, Assignment whole, Grader grader) {
        SortedMap<String, byte[]> own = Starter.sourcesIn(folder), sources = Starter.sourcesIn(course.solution());
        if (own.isEmpty()) {
            throw new BadInputException(
                    folder + " has no source file. Put there the files that differ from the solution's.");
        }
        sources.putAll(own);
        String expected = own.values().stream()
                .flatMap(bytes -> LOSES.matcher(new String(bytes, UTF_8)).results())
                .map(found -> found.group(1))
                .findFirst()
                .orElse(null);
        Assignment judging = expected == null ? whole : partWith(expected, whole, folder);
        try (Scratch project = Scratch.folder("wrong")) {
            for (var source : sources.entrySet()) {
                Files.write(project.path().resolve(source.getKey()), source.getValue());
            }
            // Timing takes longest, so it is left out unless nothing else can catch the mistake.
            List<RubricItem> untimed = judging.rubric().stream()
                    .filter(item ->
                            !(item instanceof RubricItem.Speed) || item.name().equals(expected))
                    .toList();
            WrongSolution first = graded(folder, expected, judging.withRubric(untimed), project.path(), grader);
            boolean settled = expected != null || first.isCaught() || !first.ran || untimed.equals(judging.rubric());
            return settled ? first : graded(folder, null, judging, project.path(), grader);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** The items that it loses for their own sake, and not because another has failed. */
    public List<String> lost() {
        return grade.items().stream()
                .filter(item -> item.outcome() == Outcome.PARTIAL
                        || (item.outcome() == Outcome.FAILED && item.mistake() != null))
                .map(Grade.Item::name)
                .toList();
    }

    public boolean isCaught() {
        return ran && (expected == null ? !lost().isEmpty() : lost().contains(expected));
    }

    /** Whether an item that this machine withheld might have caught it. */
    public boolean isUnproven() {
        return !isCaught()
                && grade.items().stream()
                        .anyMatch(item -> item.outcome() == Outcome.WITHHELD
                                && (expected == null || item.name().equals(expected)));
    }

    /** What must change before release, in a sentence. */
    public Optional<String> problem() {
        String path = CourseFolder.WRONG + "/" + name;
        if (isCaught() || isUnproven()) {
            return Optional.empty();
        }
        return Optional.of(
                !ran
                        ? path + " is refused before it runs, which proves nothing."
                        : lost().isEmpty()
                                ? path + " loses no points."
                                : path + " should lose " + expected + ", but loses " + String.join(", ", lost()) + ".");
    }

    private static WrongSolution graded(
            Path folder, @Nullable String expected, Assignment assignment, Path project, Grader grader) {
        Grade grade = SolutionCheck.withoutFault(grader.grade(assignment, project, _ -> {}), folder);
        boolean ran = SolutionCheck.refusalIn(grade).isEmpty();
        return new WrongSolution(String.valueOf(folder.getFileName()), expected, grade, ran);
    }

    private static Assignment partWith(String item, Assignment whole, Path folder) {
        return whole.eachPart().stream()
                .filter(part ->
                        part.rubric().stream().anyMatch(each -> each.name().equals(item)))
                .findFirst()
                .map(part -> whole.withRubric(part.rubric()))
                .orElseThrow(() -> new BadInputException(folder + " says that it loses " + FileErrors.quote(item)
                        + ", but the rubric has no such item. Choose from "
                        + whole.rubric().stream().map(RubricItem::name).collect(joining(", ")) + "."));
    }
}
