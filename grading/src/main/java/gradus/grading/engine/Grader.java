package gradus.grading.engine;

import gradus.core.GradusException;
import gradus.core.RunFailedException;
import gradus.core.UnavailableException;
import gradus.core.Words;
import gradus.grading.assignment.Assignment;
import gradus.grading.assignment.Language;
import gradus.grading.assignment.RubricItem;
import gradus.grading.assignment.Trial;
import gradus.grading.assignment.Workbench;
import gradus.grading.compile.Javac;
import gradus.grading.engine.Grade.Item;
import gradus.grading.engine.Grade.Outcome;
import gradus.grading.sandbox.Isolation;
import gradus.grading.sandbox.Sandbox;
import gradus.grading.sandbox.SubmissionFailure;
import gradus.platform.FileErrors;
import gradus.platform.Scratch;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.function.BiFunction;
import java.util.function.Consumer;
import java.util.function.Function;

/** Grades submissions, one at a time and from one thread. Keep it for a whole batch, since its compiler stays warm and it learns the machine's pace. */
public final class Grader implements AutoCloseable {
    private final Mode mode;
    private final List<String> protections;
    private final Sandbox sandbox;
    private final Javac javac;
    private final TimingConditions conditions;
    private final BaselineDrift drift = new BaselineDrift();

    public Grader(Mode mode) {
        this(
                mode,
                Isolation.detect(),
                new TimingConditions(Path.of("/"), Runtime.getRuntime().availableProcessors()));
    }

    Grader(Mode mode, Isolation isolation, TimingConditions conditions) {
        this.mode = mode;
        this.conditions = conditions;
        this.protections = isolation.describe();
        try {
            this.sandbox = new Sandbox(isolation);
        } catch (IOException e) {
            throw new RunFailedException(
                    "The grader's scratch folder could not be made: " + FileErrors.reason(e) + ".", e);
        }
        this.javac = new Javac(sandbox);
    }

    /** The same as in each {@link Grade}. */
    public List<String> protections() {
        return protections;
    }

    /**
     * Always returns a grade: what goes wrong is either the submission's failure or the grade's fault.
     *
     * @param submission a folder, in which the sources may be nested in any way, or one source file
     * @param progress hears of each step as it starts: "compiling", and then the names of the rubric's items
     */
    public Grade grade(Assignment assignment, Path submission, Consumer<String> progress) {
        if (assignment.parts().isEmpty()) {
            return examine(assignment, false, assignment.rubric(), submission, progress, Examination::all);
        }
        return AssignmentParts.grade(
                assignment,
                part -> AssignmentParts.withPartInReplays(
                        examine(part, true, part.rubric(), submission, progress, Examination::all), part),
                protections);
    }

    /** Runs what a replay command names: one case, as an item without points, or the items of one kind of check. */
    public Grade replay(Assignment assignment, Path submission, String token) {
        if (assignment.parts().isEmpty()) {
            return replay(assignment, false, submission, token);
        }
        Assignment part = AssignmentParts.namedIn(token, assignment);
        return AssignmentParts.withPartInReplays(
                replay(part, true, submission, token.substring(part.name().length() + 1)), part);
    }

    private Grade replay(Assignment assignment, boolean isPart, Path submission, String token) {
        List<RubricItem> watching = assignment.rubric().stream()
                .filter(item -> ThreadItems.threadsOf(item) > 0
                        && item.runSettings().getFirst().equals(token))
                .toList();
        if (!watching.isEmpty()) {
            return examine(
                    assignment,
                    isPart,
                    watching,
                    submission,
                    _ -> {},
                    examination -> watching.stream().map(examination::alone).toList());
        }
        Trial trial = assignment.problem().replay(assignment, token);
        RubricItem item = new RubricItem.Cases(trial.name(), 0, List.of(), List.of(), List.of());
        return examine(
                assignment,
                isPart,
                List.of(item),
                submission,
                _ -> {},
                examination -> List.of(examination.one(item, trial)));
    }

    @Override
    public void close() {
        javac.close();
        sandbox.close();
    }

    private Grade examine(
            Assignment assignment,
            boolean isPart,
            List<RubricItem> rubric,
            Path submission,
            Consumer<String> progress,
            Function<Examination, List<Item>> work) {
        try {
            progress.accept("compiling");
            if (rubric.stream().anyMatch(item -> ThreadItems.threadsOf(item) > 0)) {
                sandbox.prepareScheduling();
            }
            return withBuilt(assignment, isPart, submission, (process, baselines) -> {
                try (Examination examination =
                        new Examination(assignment, mode, process, baselines, conditions, drift, progress)) {
                    return new Grade(work.apply(examination), null, protections);
                }
            });
        } catch (SubmissionFailure e) {
            return new Grade(refused(rubric, e), null, protections);
        } catch (UnavailableException e) {
            return new Grade(withheld(rubric, "This machine cannot run it: " + e.getMessage()), null, protections);
        } catch (RuntimeException | VirtualMachineError e) {
            String fault =
                    e instanceof GradusException ? String.valueOf(e.getMessage()) : "The grader failed with " + e + ".";
            return new Grade(withheld(rubric, "The grader failed, not the submission."), fault, protections);
        }
    }

    /** Builds the submission for the work, and removes it afterwards. */
    <T> T withBuilt(
            Assignment assignment, boolean isPart, Path submission, BiFunction<SubmissionProcess, Baselines, T> work) {
        try {
            Path folder = sandbox.newFolder();
            try {
                Language.Program program = assignment
                        .language()
                        .build(new Workbench(
                                assignment,
                                isPart ? Sources.ofPart(submission, assignment) : Sources.of(submission, assignment),
                                folder,
                                javac,
                                sandbox));
                assignment.language().obstacle().ifPresent(obstacle -> {
                    throw new UnavailableException(obstacle);
                });
                try (SubmissionProcess process = new SubmissionProcess(sandbox, program, folder, assignment);
                        Baselines baselines = new Baselines(assignment, sandbox, javac)) {
                    return work.apply(process, baselines);
                }
            } finally {
                Scratch.delete(folder);
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private static List<Item> withheld(List<RubricItem> rubric, String reason) {
        return Grade.allItems(rubric, Outcome.WITHHELD, reason, null);
    }

    /** The first item has the details. */
    private static List<Item> refused(List<RubricItem> rubric, SubmissionFailure refusal) {
        List<Item> items = new ArrayList<>(Grade.allItems(rubric, Outcome.FAILED, refusal.reason(), null));
        int first = items.stream().map(Item::outcome).toList().indexOf(Outcome.FAILED);
        items.set(
                first,
                Item.of(rubric.get(first), Outcome.FAILED, refusal.reason(), refusal.details())
                        .withMistake(Words.of(refusal.how())));
        return items;
    }
}
