package gradus.grading.assignment;

import static java.util.stream.Collectors.joining;

import gradus.core.BadInputException;
import gradus.grading.sandbox.SandboxLimits;
import gradus.platform.FileErrors;
import java.util.List;
import java.util.SortedMap;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * What an assignment file says.
 *
 * @param entry the class, or for another language the file, that the grader calls
 * @param threads the cores that a submission is timed on
 * @param ranks the processes of a distributed interface
 * @param allow the APIs that a submission may use beyond plain computation
 * @param deny those that it may not, even if they are plain or allowed
 * @param parts empty, or the assignments of their own that this one consists of. Its rubric then has all their items,
 *     and the components from {@code api} to {@code limits} are those of the first part
 */
public record Assignment(
        String name,
        String title,
        StudentInterface api,
        String entry,
        int threads,
        int ranks,
        List<String> allow,
        List<String> deny,
        SandboxLimits limits,
        List<RubricItem> rubric,
        @Nullable LatePolicy late,
        List<Assignment> parts) {

    public GradedProblem problem() {
        return api.problem();
    }

    public Language language() {
        return api.language();
    }

    /** The parts, or else this assignment as its only part. */
    public List<Assignment> eachPart() {
        return parts.isEmpty() ? List.of(this) : parts;
    }

    /** Throws BadInputException if there is no such part. */
    public Assignment part(String wanted) {
        if (parts.isEmpty()) {
            throw new BadInputException("The assignment " + name + " has no parts.");
        }
        return parts.stream()
                .filter(part -> part.name.equals(wanted))
                .findFirst()
                .orElseThrow(
                        () -> new BadInputException("There is no part " + FileErrors.quote(wanted) + ". Choose from "
                                + parts.stream().map(Assignment::name).collect(joining(", ")) + "."));
    }

    /** With only these items, and only the parts that have any of them. */
    public Assignment withRubric(List<RubricItem> items) {
        List<Assignment> left = parts.stream()
                .map(part -> part.withRubric(
                        part.rubric.stream().filter(items::contains).toList()))
                .filter(part -> !part.rubric.isEmpty())
                .toList();
        return with(name, title, items, left);
    }

    /** The same code and limits, under another name and with other items. */
    public Assignment with(String name, String title, List<RubricItem> rubric, List<Assignment> parts) {
        return new Assignment(name, title, api, entry, threads, ranks, allow, deny, limits, rubric, late, parts);
    }

    /** On so many cores, with a rank on each if it has ranks. */
    public Assignment withWorkers(int count) {
        return new Assignment(name, title, api, entry, count, count, allow, deny, limits, rubric, late, parts);
    }

    /** The name of the source file that holds the entry. */
    public String entryFile() {
        boolean isFile = language().suffixes().stream().anyMatch(entry::endsWith);
        return isFile ? entry : entry.substring(entry.lastIndexOf('.') + 1) + ".java";
    }

    /** The {@link GradedProblem#files} of all parts. */
    public SortedMap<String, String> files() {
        SortedMap<String, String> files = new TreeMap<>();
        eachPart().forEach(part -> files.putAll(part.problem().files(part)));
        return files;
    }

    /** Those of the files that students get: the problem files, and nothing of a folder beside them. */
    public SortedMap<String, String> publicFiles() {
        SortedMap<String, String> files = files();
        files.keySet().removeIf(path -> path.contains("/"));
        return files;
    }

    public double maxScore() {
        return rubric.stream().mapToDouble(RubricItem::points).sum();
    }
}
