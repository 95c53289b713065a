package gradus.grading.engine;

import static java.util.stream.Collectors.toCollection;

import gradus.core.RunFailedException;
import gradus.core.Tier;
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
import gradus.platform.Cleanup;
import gradus.platform.FileErrors;
import gradus.platform.Scratch;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.StreamSupport;
import org.apache.commons.io.function.Uncheck;

/** Grades submissions, one at a time and from one thread. Keep it for a whole batch, since its compiler stays warm and it learns the machine's pace. */
public final class Grader implements AutoCloseable {

    private final List<String> protections;
    private final Sandbox sandbox;
    private final Javac javac;
    final Batch batch;

    /** What lasts from one submission to the next. */
    record Batch(Mode mode, TimingConditions conditions, BaselineDrift drift, Baselines baselines) {}

    public Grader(Mode mode) {
        this(mode, Isolation.detect(), TimingConditions.HERE);
    }

    Grader(Mode mode, Isolation isolation, TimingConditions conditions) {
        this.protections = isolation.describe();
        try {
            this.sandbox = new Sandbox(isolation);
        } catch (IOException e) {
            throw new RunFailedException(
                    "The grader's scratch folder could not be made: " + FileErrors.reason(e) + ".", e);
        }
        this.javac = new Javac(sandbox);
        this.batch = new Batch(mode, conditions, new BaselineDrift(), new Baselines(sandbox, javac));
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
    public Grade grade(Assignment whole, Path submission, Consumer<String> progress) {
        Consumer<String> oneAtATime = step -> {
            synchronized (this) {
                progress.accept(step);
            }
        };
        List<Grade> grades = StreamSupport.stream(whole.eachPart().spliterator(), runsSideBySide(whole))
                .map(part -> unlessFaulty(
                        part.rubric(),
                        () -> examine(whole, part, part.rubric(), submission, oneAtATime, Examination::all)))
                .toList();
        return AssignmentParts.merged(whole, grades);
    }

    /** A student waits for a check. Parts that no clock judges, and whose problem files share no state, need not queue. */
    private boolean runsSideBySide(Assignment whole) {
        List<Assignment> parts = whole.eachPart();
        return batch.mode == Mode.STUDENT
                && whole.rubric().stream().noneMatch(RubricItem.Speed.class::isInstance)
                && parts.stream().allMatch(part -> part.language().tier() == Tier.MULTICORE)
                && parts.stream()
                                .map(part -> part.problem().files(part))
                                .distinct()
                                .count()
                        == parts.size();
    }

    /** Runs what a replay command names: one case, as an item without points, or the items of one kind of check. */
    public Grade replay(Assignment whole, Path submission, String command) {
        boolean inParts = !whole.parts().isEmpty();
        Assignment part = inParts ? AssignmentParts.namedIn(command, whole) : whole;
        String token = inParts ? command.substring(part.name().length() + 1) : command;
        List<RubricItem> rubric = part.rubric().stream()
                .filter(item -> ThreadItems.threadsOf(item) > 0
                        && item.runSettings().getFirst().equals(token))
                .collect(toCollection(ArrayList::new));
        Function<Examination, List<Item>> work;
        if (rubric.isEmpty()) {
            Trial trial = part.problem().replay(part, token);
            rubric.add(new RubricItem.Cases(trial.name(), 0, List.of(), List.of(), List.of()));
            work = examination -> List.of(examination.one(rubric.getFirst(), trial));
        } else {
            work = examination -> rubric.stream().map(examination::judge).toList();
        }
        return unlessFaulty(rubric, () -> examine(whole, part, rubric, submission, _ -> {}, work));
    }

    @Override
    public void close() {
        javac.close();
        sandbox.close();
    }

    private Grade unlessFaulty(List<RubricItem> rubric, Supplier<List<Item>> items) {
        return Grade.unlessFaulty(rubric, protections, () -> new Grade(items.get(), null, protections));
    }

    private List<Item> examine(
            Assignment whole,
            Assignment part,
            List<RubricItem> rubric,
            Path submission,
            Consumer<String> progress,
            Function<Examination, List<Item>> work) {
        progress.accept("compiling");
        if (rubric.stream().anyMatch(item -> ThreadItems.threadsOf(item) > 0)) {
            sandbox.prepareScheduling();
        }
        try (SubmissionProcess process = build(whole, part, submission);
                Examination examination = new Examination(process, batch, progress)) {
            List<Item> items = work.apply(examination);
            return whole.parts().isEmpty() ? items : AssignmentParts.withPartInReplays(items, part);
        } catch (SubmissionFailure e) {
            return refused(rubric, e);
        } catch (UnavailableException e) {
            return Grade.allItems(rubric, Outcome.WITHHELD, "This machine cannot run it: " + e.getMessage());
        }
    }

    /** Builds the submission, or that part of it. Closing the result removes what was built. */
    SubmissionProcess build(Assignment whole, Assignment part, Path submission) {
        Map<String, String> sources = Uncheck.get(
                () -> whole.parts().isEmpty() ? Sources.of(submission, part) : Sources.ofPart(submission, part));
        Path folder = sandbox.newFolder();
        return Cleanup.onFailure(() -> Scratch.delete(folder), () -> {
            Workbench bench = new Workbench(part, sources, folder, javac, sandbox);
            Language.Program program = Uncheck.apply(part.language()::build, bench);
            part.language().obstacle().ifPresent(obstacle -> {
                throw new UnavailableException(obstacle);
            });
            return new SubmissionProcess(sandbox, program, folder, part, 0);
        });
    }

    /** The first item has the details. */
    private static List<Item> refused(List<RubricItem> rubric, SubmissionFailure refusal) {
        List<Item> items = new ArrayList<>(Grade.allItems(rubric, Outcome.FAILED, refusal.reason()));
        int first = items.stream().map(Item::outcome).toList().indexOf(Outcome.FAILED);
        items.set(first, Item.failed(rubric.get(first), refusal.reason(), refusal.details(), Words.of(refusal.how())));
        return items;
    }
}
