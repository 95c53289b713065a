package gradus.grading.course;

import gradus.core.BadInputException;
import gradus.core.RunFailedException;
import gradus.core.Words;
import gradus.grading.assignment.Assignment;
import gradus.grading.assignment.RubricItem;
import gradus.grading.engine.AssignmentFile;
import gradus.grading.engine.Grade;
import gradus.grading.engine.Grade.Outcome;
import gradus.grading.engine.Grader;
import gradus.grading.sandbox.SubmissionFailure.Cause;
import gradus.platform.AtomicFile;
import gradus.platform.FileErrors;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Function;

/** The staff's solution, the starter and the known-wrong solutions, graded as a student's work would be. */
public record SolutionCheck(Assignment assignment, Grade solution, Grade starter, List<WrongSolution> wrong) {

    /** Whether the assignment is fit for release. */
    public enum Verdict {
        /** The solution earns every point, the starter none, and each wrong solution is caught. */
        PROVEN,
        /** Nothing is wrong, but this machine withheld some points. */
        UNPROVEN,
        FAILED
    }

    /** {@code progress} hears of each step: for both projects, compiling and at most each item of the rubric; then each wrong solution. */
    public static SolutionCheck of(
            CourseFolder folder, Assignment assignment, Grader grader, Consumer<String> progress) {
        for (Path project : List.of(folder.solution(), folder.starter())) {
            if (!Files.isDirectory(project)) {
                throw new BadInputException("There is no folder " + project + ". Give the folder that 'gradus"
                        + " assignment new' wrote; a student's work is checked with 'gradus check'.");
            }
        }
        List<Path> wrongFolders = WrongSolution.all(folder);
        Grade starter = grade(assignment, folder.starter(), grader, progress);
        Grade solution = grade(assignment, folder.solution(), grader, progress);
        List<WrongSolution> wrong = new ArrayList<>();
        for (Path each : wrongFolders) {
            progress.accept(CourseFolder.WRONG + "/" + each.getFileName());
            wrong.add(WrongSolution.of(each, folder, assignment, grader));
        }
        return new SolutionCheck(assignment, solution, starter, wrong);
    }

    private static Grade grade(Assignment assignment, Path project, Grader grader, Consumer<String> progress) {
        Consumer<String> named = step -> progress.accept(project.getFileName() + ": " + step);
        return withoutFault(grader.grade(assignment, project, named), project);
    }

    static Grade withoutFault(Grade grade, Path folder) {
        if (grade.fault() != null) {
            throw new RunFailedException("Nothing was proven of " + folder + ". " + grade.fault());
        }
        return grade;
    }

    public Verdict verdict() {
        if (!problems().isEmpty()) {
            return Verdict.FAILED;
        }
        return unprovenPoints() > 0 || wrong.stream().anyMatch(WrongSolution::isUnproven)
                ? Verdict.UNPROVEN
                : Verdict.PROVEN;
    }

    /** What must change before release, in sentences. */
    public List<String> problems() {
        List<String> problems = new ArrayList<>();
        List<String> lost = solution.items().stream()
                .filter(item -> item.outcome() == Outcome.FAILED || item.outcome() == Outcome.PARTIAL)
                .map(Grade.Item::name)
                .toList();
        if (!lost.isEmpty()) {
            problems.add("The solution loses points for " + String.join(", ", lost) + ".");
        }
        List<String> free = starter.items().stream()
                .filter(item -> item.earned() > 0)
                .map(Grade.Item::name)
                .toList();
        if (!free.isEmpty()) {
            problems.add("The starter earns points for " + String.join(", ", free) + ".");
        }
        if (refusalIn(starter).isPresent()) {
            problems.add("The starter is refused before it runs.");
        }
        wrong.forEach(each -> each.problem().ifPresent(problems::add));
        return problems;
    }

    /** The item that says why the code, or one part of it, was refused. Such code loses points for the wrong reason. */
    public static Optional<Grade.Item> refusalIn(Grade grade) {
        return grade.items().stream()
                .filter(item -> Words.of(Cause.REFUSED).equals(item.mistake()))
                .findFirst();
    }

    /** Those of the items that were withheld from either project. */
    public double unprovenPoints() {
        double points = 0;
        for (int index = 0; index < assignment.rubric().size(); index++) {
            if (solution.items().get(index).outcome() == Outcome.WITHHELD
                    || starter.items().get(index).outcome() == Outcome.WITHHELD) {
                points += assignment.rubric().get(index).points();
            }
        }
        return points;
    }

    /** One for each speed item on which the solution's timing counted. */
    public List<Calibration> calibrations() {
        List<Calibration> calibrations = new ArrayList<>();
        for (int index = 0; index < assignment.rubric().size(); index++) {
            Grade.Item result = solution.items().get(index);
            if (assignment.rubric().get(index) instanceof RubricItem.Speed speed
                    && result.timing() != null
                    && result.outcome() != Outcome.WITHHELD) {
                calibrations.add(new Calibration(index, speed, result.timing().ratio()));
            }
        }
        return calibrations;
    }

    /**
     * Checks again with the suggested thresholds, and only then writes them into the assignment file. So a machine that
     * turns out to be unfit changes nothing.
     *
     * @return the second check, if the file was written
     */
    public Optional<SolutionCheck> calibrate(CourseFolder folder, Function<Assignment, SolutionCheck> check) {
        List<Calibration> suggested = calibrations();
        if (suggested.isEmpty()) {
            return Optional.empty();
        }
        String before = read(folder.file()), after = Calibration.rewrite(before, suggested);
        SolutionCheck second =
                check.apply(AssignmentFile.parse(folder.file().toString(), after.replaceFirst("^\uFEFF", "")));
        if (suggested.stream()
                .anyMatch(one -> second.solution.items().get(one.index()).outcome() != Outcome.PASSED)) {
            return Optional.empty();
        }
        if (!read(folder.file()).equals(before)) {
            throw new BadInputException(
                    folder.file() + " was edited during the check, and is left as it is. Calibrate again.");
        }
        AtomicFile.write(folder.file(), temporary -> Files.writeString(temporary, after));
        return Optional.of(second);
    }

    private static String read(Path file) {
        return FileErrors.reading(file, () -> Files.readString(file));
    }
}
